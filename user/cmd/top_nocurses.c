// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "util/error.h"

int cmd_top(const struct options *options)
{
	return fail("this lockmon was built without ncurses; %s",
		    "'lockmon dump -I 1' prints a report each second");
}
