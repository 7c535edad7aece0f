/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells cheaply that an interruptible sleep is not for a lock. Most context switches ask that,
 * and cannot afford to unwind. But the scheduler's frames have fixed sizes, so the caller of
 * schedule() is always at the same distance up the stack. This learns that distance.
 *
 * Probe context, inside the scheduler. Each CPU owns its struct lm_peek.
 */
#ifndef LM_PROBE_PEEK_H
#define LM_PROBE_PEEK_H

#include <linux/percpu.h>

#include "compat/queues.h"
#include "probe/naming/function.h"

/* A return address, and where the next one is, in words from the probe's frame. */
struct lm_peek_step {
	unsigned long address;
	unsigned long next;
};

/**
 * struct lm_peek - the frames that begin every sleeper's stack
 * @probe: the probe's caller
 * @schedule: the call of __schedule() in schedule()
 * @timeouts: the two calls of schedule() in schedule_timeout()
 */
struct lm_peek {
	struct lm_peek_step probe;
	struct lm_peek_step schedule;
	struct lm_peek_step timeouts[2];
};

DECLARE_PER_CPU(struct lm_peek, lm_peek);

/* Learns the distances in the current stack, whose first @depth @frames begin at @start. */
void lm_peek_learn(const struct lm_frame *frames, unsigned int depth, struct lm_stack_start start);

static __always_inline unsigned long lm_peek_at(struct lm_stack_start start, unsigned long words)
{
	const unsigned long *stack = (const unsigned long *)lm_stack_start_sp(start);

	return lm_return_address(READ_ONCE_NOCHECK(stack[words]));
}

/* Returns false only if the current task is not going to sleep in a lock's slow path. */
static __always_inline bool lm_peek_may_be_locking(struct lm_stack_start start)
{
	unsigned long caller;

	if (lm_stack_start_ip(start) != raw_cpu_read(lm_peek.probe.address) ||
	    lm_peek_at(start, raw_cpu_read(lm_peek.probe.next)) !=
	    raw_cpu_read(lm_peek.schedule.address))
		return true;
	caller = lm_peek_at(start, raw_cpu_read(lm_peek.schedule.next));
	if (caller == raw_cpu_read(lm_peek.timeouts[0].address))
		caller = lm_peek_at(start, raw_cpu_read(lm_peek.timeouts[0].next));
	else if (caller == raw_cpu_read(lm_peek.timeouts[1].address))
		caller = lm_peek_at(start, raw_cpu_read(lm_peek.timeouts[1].next));
	return lm_function_role(caller) != LM_FUNCTION_OTHER || lm_rt_mutex_entry(current);
}

#endif /* LM_PROBE_PEEK_H */
