/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the kernel's locking functions are, so that a probe can tell from a stack what a task
 * is waiting for. Probe context; no locks. naming/function.c fills in the table at load.
 */
#ifndef LM_PROBE_NAMING_FUNCTION_H
#define LM_PROBE_NAMING_FUNCTION_H

#include "compat/locks.h"
#include "util/key.h"

/* A function's role is the type of lock whose slow path it is, or one of these. */
enum {
	LM_FUNCTION_OTHER = LOCKMON_TYPE_BLOCKED_MISC,
	LM_FUNCTION_SCHEDULE,		/* schedule(), or schedule_preempt_disabled() */
	LM_FUNCTION_SCHEDULE_TIMEOUT,
	LM_FUNCTION_SPINS_ON_OWNER,	/* for a mutex or an rwsem, whichever called it */
	LM_FUNCTION_OSQ_LOCK,		/* the same, but behind another spinner */
};

#define LM_MAX_FUNCTIONS	48
#define LM_FUNCTION_LINES	8192

struct lm_function {
	unsigned long start;
	u32 size;
	u32 role;
};

/* The functions that have code in a line are among the entries from @first to before @end. */
struct lm_function_line {
	u8 end;
	u8 first;
};

/**
 * struct lm_functions - the functions that were found; the compiler may have inlined others
 * @lines: a hash table of each 64 bytes of code, which rules out most addresses at once
 * @schedule: __schedule(), which is not in @list
 * @down_timeout: __down_timeout()
 * @types: the lock types that have a slow path in @list
 * @list: ends with an empty entry
 */
struct lm_functions {
	struct lm_function_line lines[LM_FUNCTION_LINES];
	struct lm_function schedule;
	struct lm_function down_timeout;
	u32 types;
	struct lm_function list[LM_MAX_FUNCTIONS + 1];
};

extern struct lm_functions lm_functions;

static __always_inline struct lm_function_line *lm_function_line(unsigned long address)
{
	return &lm_functions.lines[address / 64 % LM_FUNCTION_LINES];
}

unsigned int lm_function_search(unsigned long address);

static __always_inline unsigned int lm_function_role(unsigned long address)
{
	if (likely(!lm_function_line(address)->end))
		return LM_FUNCTION_OTHER;
	return lm_function_search(address);
}

static __always_inline bool lm_is_in(const struct lm_function *function, unsigned long address)
{
	return address - function->start < function->size;
}

static __always_inline bool lm_is_in_schedule(unsigned long address)
{
	return lm_is_in(&lm_functions.schedule, address);
}

/* @role is that of the frame before @frames. A percpu-rwsem may be waiting for its inner rwsem. */
enum lockmon_type lm_outer_slow_path(const struct lm_frame *frames, unsigned int depth,
				     enum lockmon_type role);

/*
 * Finds the innermost slow path among @depth @frames, from number @from on. Returns its lock type
 * and sets *@position, or returns LOCKMON_TYPE_BLOCKED_MISC.
 */
static __always_inline enum lockmon_type lm_find_slow_path(const struct lm_frame *frames,
							   unsigned int from, unsigned int depth,
							   unsigned int *position)
{
	unsigned int i, role;

	for (i = from; i < depth; i++) {
		role = lm_function_role(frames[i].value);
		if (unlikely(role < LM_FUNCTION_OTHER)) {
			*position = i;
			return LM_PCPU_RWSEM ? lm_outer_slow_path(frames + i + 1, depth - i - 1, role) :
					       role;
		}
	}
	return LOCKMON_TYPE_BLOCKED_MISC;
}

/* The same for a sleeping task, whose first two frames are the scheduler's. */
static __always_inline enum lockmon_type lm_find_sleep_path(const struct lm_frame *frames,
							    unsigned int depth,
							    unsigned int *position)
{
	return lm_find_slow_path(frames, 2, min_t(unsigned int, depth, LM_SLEEP_DEPTH), position);
}

#endif /* LM_PROBE_NAMING_FUNCTION_H */
