// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "probe/naming/function.h"

struct lm_functions lm_functions __ro_after_init;

unsigned int lm_function_search(unsigned long address)
{
	const struct lm_function *function;

	for (function = lm_functions.list; function->size; function++)
		if (lm_is_in(function, address))
			return function->role;
	return LM_FUNCTION_OTHER;
}
