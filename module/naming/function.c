// SPDX-License-Identifier: GPL-2.0
/*
 * A module can find the name of an address, but not the address of a name. So this starts
 * at an exported function that the linker puts nearby, and reads the names around it. The
 * addresses are only ever compared, and never called.
 */
#include <linux/init.h>

#include "naming/function.h"
#include "naming/symbol.h"
#include "util/locktype.h"

/* How many symbols to read in each direction. */
#define REACH 128

static const struct {
	unsigned int role;
	const char *const *names;
} roles[] = {
	{ LOCKMON_TYPE_SPINLOCK,
	  LM_FUNCTIONS("queued_spin_lock_slowpath", "native_queued_spin_lock_slowpath") },
	{ LOCKMON_TYPE_MUTEX,
	  LM_FUNCTIONS("__mutex_lock", "__mutex_lock_common", "__ww_mutex_lock") },
	{ LOCKMON_TYPE_RWSEM_READ,
	  LM_FUNCTIONS(LM_RWSEM_SLOW_PATH("read"), "rwsem_down_read_failed_killable") },
	{ LOCKMON_TYPE_RWSEM_WRITE,
	  LM_FUNCTIONS(LM_RWSEM_SLOW_PATH("write"), "rwsem_down_write_failed_killable") },
	{ LOCKMON_TYPE_SEMAPHORE,
	  LM_FUNCTIONS("__down", "__down_common", "___down_common", "__down_interruptible",
		       "__down_killable", "__down_timeout") },
	/* The functions that these call also serve futexes, whose waits are not counted. */
	{ LOCKMON_TYPE_RT_MUTEX,
	  LM_FUNCTIONS("rt_mutex_slowlock", "rt_mutex_lock", "rt_mutex_lock_nested",
		       "rt_mutex_lock_interruptible", "rt_mutex_lock_killable") },
	{ LOCKMON_TYPE_PCPU_SEM_READ, LM_FUNCTIONS("__percpu_down_read") },
	{ LOCKMON_TYPE_PCPU_SEM_WRITE, LM_FUNCTIONS("percpu_down_write") },
	{ LM_FUNCTION_SCHEDULE, LM_FUNCTIONS("schedule", "schedule_preempt_disabled") },
	{ LM_FUNCTION_SCHEDULE_TIMEOUT, LM_FUNCTIONS("schedule_timeout") },
	{ LM_FUNCTION_SPINS_ON_OWNER,
	  LM_FUNCTIONS("mutex_optimistic_spin", "mutex_spin_on_owner", "rwsem_optimistic_spin",
		       "rwsem_spin_on_owner") },
	{ LM_FUNCTION_OSQ_LOCK, LM_FUNCTIONS("osq_lock") },
};

static void __init add(struct lm_function function)
{
	struct lm_function *entry = lm_functions.list;
	unsigned long address;

	while (entry->size && entry->start != function.start)
		entry++;
	if (entry == lm_functions.list + LM_MAX_FUNCTIONS)
		return;
	*entry = function;
	for (address = function.start; address < function.start + function.size; address++) {
		struct lm_function_line *line = lm_function_line(address);
		u8 index = entry - lm_functions.list;

		line->first = line->end ? min(line->first, index) : index;
		line->end = max_t(u8, line->end, index + 1);
	}
	if (function.role < LM_FUNCTION_OTHER)
		lm_functions.types |= BIT(function.role);
}

static void __init walk(unsigned long address, bool forwards)
{
	static struct lm_symbol symbol __initdata;
	unsigned int step, i;

	for (step = 0; step < REACH && lm_symbol_find(&symbol, address); step++) {
		address -= symbol.offset;
		if (!strcmp(symbol.name, "__schedule"))
			lm_functions.schedule = (struct lm_function){ address, symbol.size };
		if (!strcmp(symbol.name, "__down_timeout"))
			lm_functions.down_timeout = (struct lm_function){ address, symbol.size };
		for (i = 0; i < ARRAY_SIZE(roles); i++)
			if (lm_symbol_is_one_of(symbol.name, roles[i].names))
				add((struct lm_function){ address, symbol.size, roles[i].role });
		address = forwards ? address + symbol.size : address - 1;
	}
}

void __init lm_functions_init(void)
{
	/* Locking code is in three sections: the scheduler's, the spinlocks' and the main one. */
	const unsigned long anchors[] = {
		(unsigned long)schedule_timeout, (unsigned long)schedule, (unsigned long)down_write,
		(unsigned long)up_write,
		(unsigned long)LM_NEAR_OSQ_LOCK, (unsigned long)LM_NEAR_SPIN_SLOW_PATH,
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(anchors); i++) {
		walk(anchors[i], false);
		walk(anchors[i], true);
	}
}
