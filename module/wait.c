// SPDX-License-Identifier: GPL-2.0
#include "wait.h"

void lm_wait_fill_extra(struct lm_recorder *recorder, struct lm_recorder_cpu *cpu,
			struct lm_waiter *waiter, u64 now)
{
	const struct lm_key *key = &waiter->key;

	/* Waiters are read hundreds of times a second, to sample their holders' stacks. */
	if (recorder->dims & LOCKMON_DIM_HOLDER_STACK && !lm_type_spins(key->type))
		lm_waiter_note_use(&recorder->waiters, waiter);
	if (recorder->holders)
		lm_holders_join(recorder->holders, waiter, now);
	if (waiter->flags & LM_WAITER_MUTED)
		return;
	waiter->process_id = lm_id_in(recorder->ns, current->tgid);
	/* A thread that has been released may have outlived its leader. */
	if (recorder->dims & LOCKMON_DIM_PROCESS)
		memcpy(waiter->process_comm,
		       (pid_alive(current) ? current->group_leader : current)->comm, LOCKMON_COMM_LEN);
	/* A page fault, even one that is refused, has no place under a spinlock. */
	if (recorder->samples)
		waiter->sample = lm_type_spins(key->type) ? 0 :
			lm_sample_take(recorder->samples, &cpu->sample_rate, waiter, now);
}

u64 lm_wait_settle(struct lm_recorder *recorder, struct lm_waiter *waiter)
{
	u64 delay = 0;

	if (recorder->delays && !(waiter->flags & (LM_WAITER_FAILED | LM_WAITER_MUTED)))
		delay = lm_delay_due(recorder->delays, waiter->lock, waiter->ended);
	if (recorder->holders)
		lm_holders_acquire(recorder->holders, waiter);
	lm_account_over(recorder, raw_cpu_ptr(recorder->cpu));
	return delay;
}
