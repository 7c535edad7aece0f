/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ends a sleep, and takes it up again if it turns out not to be over. A task may be woken for
 * nothing, or find that another has taken its lock. That is still one wait, but only the
 * task's next sleep shows it. So such a wait is set aside for a while, instead of counted.
 *
 * Probe context, inside the scheduler, between lm_probe_enter() and lm_probe_leave().
 */
#ifndef LM_PROBE_WOKEN_H
#define LM_PROBE_WOKEN_H

#include "probe/naming/queue.h"
#include "probe/state.h"

/* Ends the sleep in @waiter, since its @task is about to run. */
void lm_woken_end(struct lm_probe_state *state, struct lm_waiter *waiter,
		  const struct task_struct *task);

/* Returns the wait from which the current task woke when it last got the CPU, or NULL. */
static __always_inline struct lm_waiter *lm_woken_wait(const struct lm_probe_cpu *cpu)
{
	return cpu->woken.task == current ? READ_ONCE(cpu->woken.waiter) : NULL;
}

/*
 * The current task has such a wait, and is going to sleep: at @place, if that has an entry, and
 * with the scheduler's frame above @sp. Returns true if the wait is in progress again.
 */
bool lm_woken_resume(struct lm_probe_state *state, struct lm_queued place, unsigned long sp);

#endif /* LM_PROBE_WOKEN_H */
