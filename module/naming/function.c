// SPDX-License-Identifier: GPL-2.0
/*
 * A module can find the name of an address, but not the address of a name. So this starts
 * at an exported function that the linker puts nearby, and reads the names around it. The
 * addresses are only ever compared, and never called.
 */
#include <linux/init.h>

#include "compat/locks.h"
#include "naming/function.h"
#include "naming/symbol.h"

/* How many symbols to read in each direction. */
#define REACH 128

static bool __init search(struct lm_function *found, unsigned long address, bool forwards,
			  const char *const *names)
{
	static struct lm_symbol symbol __initdata;
	unsigned int i;

	for (i = 0; i < REACH && lm_symbol_find(&symbol, address); i++) {
		address -= symbol.offset;
		if (lm_symbol_is_one_of(symbol.name, names) && !strstr(symbol.name, ".cold")) {
			*found = (struct lm_function){ address, symbol.size };
			return true;
		}
		address = forwards ? address + symbol.size : address - 1;
	}
	return false;
}

static void __init find(enum lm_function_id id, unsigned long near, const char *const *names)
{
	if (!search(&lm_functions[id], near, false, names))
		search(&lm_functions[id], near, true, names);
}

#define FIND(id, near, ...) find(id, (unsigned long)(near), LM_FUNCTIONS(__VA_ARGS__))

void __init lm_functions_init(void)
{
	FIND(LM_PERCPU_DOWN_WRITE, percpu_down_write, "percpu_down_write");
	/* Without the tracepoints, kprobes see all spinning, and none is sampled. */
	if (!__is_defined(LM_HAVE_CONTENTION_TRACEPOINTS))
		return;
	FIND(LM_SPIN_SLOW_PATH, LM_NEAR_SPIN_SLOW_PATH, "queued_spin_lock_slowpath",
	     "native_queued_spin_lock_slowpath");
	if (!LM_RWSEMS_SPIN)
		return;
	FIND(LM_RWSEM_WRITE_SLOW_PATH, down_write, "rwsem_down_write_slowpath");
	FIND(LM_RWSEM_OPTIMISTIC_SPIN, up_write, "rwsem_optimistic_spin");
	FIND(LM_RWSEM_SPIN_ON_OWNER, up_write, "rwsem_spin_on_owner");
	FIND(LM_OSQ_LOCK, LM_NEAR_OSQ_LOCK, "osq_lock");
}
