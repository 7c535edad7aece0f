// SPDX-License-Identifier: GPL-2.0
#include "probe/dims.h"
#include "probe/wait.h"

void lm_wait_fill_extra(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
			struct lm_waiter *waiter, u64 now)
{
	const struct lm_key *key = &waiter->key;

	/*
	 * To sample holders' stacks, the tool reads the waits in progress hundreds of
	 * times a second. Let it skip the slots that have never been used.
	 */
	if (state->dims & LOCKMON_DIM_HOLDER_STACK && !lm_type_spins(key->type))
		lm_waiter_note_use(&state->waiters, waiter);
	if (waiter->flags & LM_WAITER_INDIRECT && !(waiter->flags & LM_WAITER_QUEUED))
		waiter->ring = 0;
	else if (state->holders)
		lm_holders_join(state->holders, waiter, now);
	if (!(waiter->flags & LM_WAITER_HOLDER_ONLY))
		lm_dims_save(state, cpu, waiter, now);
}

void lm_wait_fill_indirect(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
			   struct lm_waiter *waiter, unsigned long lock, enum lockmon_type type,
			   u8 flags, u64 now)
{
	lm_wait_init(waiter, lock, type, flags);
	lm_wait_identify(state, state->dims, waiter, lock, lock);
	if (unlikely(state->dims & LM_WAIT_EXTRA_DIMS))
		lm_wait_fill_extra(state, cpu, waiter, now);
}

void lm_wait_abandon(struct lm_probe_state *state, struct lm_waiter *waiter)
{
	if (state->holders)
		lm_holders_leave(state->holders, waiter);
	lm_waiter_release(&state->waiters, waiter);
}

u64 lm_wait_count_now(struct lm_probe_state *state, struct lm_waiter *waiter)
{
	u64 delay = 0;

	if (state->delays && !(waiter->flags & (LM_WAITER_FAILED | LM_WAITER_HOLDER_ONLY)))
		delay = lm_delay_due(state->delays, waiter->lock, waiter->ended);
	if (state->holders)
		lm_holders_acquire(state->holders, waiter, current);
	lm_account_ended(state, raw_cpu_ptr(state->cpu));
	return delay;
}
