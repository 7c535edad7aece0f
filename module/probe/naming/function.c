// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "probe/naming/function.h"
#include "util/locktype.h"

/* A percpu-rwsem's code is among this many frames after its rwsem's slow path. */
#define OUTER_DEPTH 4U

struct lm_functions lm_functions __ro_after_init;

unsigned int lm_function_search(unsigned long address)
{
	const struct lm_function_line *line = lm_function_line(address);
	unsigned int i;

	for (i = line->first; i < line->end; i++)
		if (lm_is_in(&lm_functions.list[i], address))
			return lm_functions.list[i].role;
	return LM_FUNCTION_OTHER;
}

enum lockmon_type lm_outer_slow_path(const struct lm_frame *frames, unsigned int depth,
				     enum lockmon_type role)
{
	unsigned int i, outer;

	for (i = 0; lm_types_have(LM_RWSEM_TYPES, role) && i < min(depth, OUTER_DEPTH); i++) {
		outer = lm_function_role(frames[i].value);
		if (BIT(outer) & LM_PCPU_TYPES)
			return outer;
	}
	return role;
}
