/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where some of the kernel's locking functions are, so that a probe can tell whether a task
 * is in one. Probe context; no locks. naming/function.c fills in the table at load.
 */
#ifndef LM_PROBE_NAMING_FUNCTION_H
#define LM_PROBE_NAMING_FUNCTION_H

#include <linux/compiler.h>
#include <linux/types.h>

enum lm_function_id {
	LM_PERCPU_DOWN_WRITE,
	LM_RWSEM_WRITE_SLOW_PATH,
	LM_RWSEM_OPTIMISTIC_SPIN,
	LM_RWSEM_SPIN_ON_OWNER,
	LM_OSQ_LOCK,
	LM_SPIN_SLOW_PATH,
	LM_FUNCTION_COUNT
};

/* The size is 0 if the kernel lacks the function, or if the compiler inlined it. */
struct lm_function {
	unsigned long start;
	unsigned long size;
};

extern struct lm_function lm_functions[LM_FUNCTION_COUNT];

static __always_inline bool lm_is_in_function(unsigned long address, enum lm_function_id id)
{
	return address - lm_functions[id].start < lm_functions[id].size;
}

#endif /* LM_PROBE_NAMING_FUNCTION_H */
