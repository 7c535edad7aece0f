// SPDX-License-Identifier: GPL-2.0
#include "probe/dims.h"
#include "probe/wait.h"

static __always_inline void join_holders(struct lm_probe_state *state, struct lm_waiter *waiter,
					 u64 now)
{
	if (state->holders && !(waiter->flags & LM_WAITER_SAMPLED))
		lm_holders_join(state->holders, waiter, now,
				state->types_by[LM_BY_KPROBE] & LM_RWSEM_TYPES);
}

static noinline void fill_rare_extra(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
				     struct lm_waiter *waiter, u64 now)
{
	if (state->holders && !(waiter->flags & LM_WAITER_SAMPLED))
		lm_wait_note_open(state, waiter, now);
	if (state->dims & (LOCKMON_DIM_PROCESS | LOCKMON_DIM_USER_STACK) &&
	    !(waiter->flags & LM_WAITER_HOLDER_ONLY))
		lm_dims_save(state, cpu, waiter, now);
	join_holders(state, waiter, now);
}

/* Both calls are tail calls, so a capture of just holders saves no registers here. */
void lm_wait_fill_extra(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
			struct lm_waiter *waiter, u64 now)
{
	if (state->dims & (LOCKMON_DIM_HOLDER_STACK | LOCKMON_DIM_PROCESS | LOCKMON_DIM_USER_STACK))
		fill_rare_extra(state, cpu, waiter, now);
	else
		join_holders(state, waiter, now);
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

static noinline u64 finish(struct lm_probe_state *state, struct lm_waiter *waiter)
{
	u64 delay = 0;

	if (state->delays && !(waiter->flags & (LM_WAITER_FAILED | LM_WAITER_HOLDER_ONLY)))
		delay = lm_delay_due(state->delays, waiter->lock, waiter->ended);
	if (state->ustacks && !(waiter->flags & LM_WAITER_HOLDER_ONLY) && waiter->saved.ustack)
		lm_ustack_finish(state->ustacks, waiter->saved.ustack);
	lm_wait_note_closed(state, waiter);
	if (state->holders && lm_holders_end_matters(waiter))
		lm_holders_end(state->holders, waiter, current);
	lm_wait_count_if_full(state, raw_cpu_ptr(state->cpu));
	return delay;
}

/* Most waits in a capture of holders need nothing more, and should not pay to save registers. */
u64 lm_wait_finish(struct lm_probe_state *state, struct lm_waiter *waiter)
{
	const struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);

	if (state->delays || state->dims & (LOCKMON_DIM_HOLDER_STACK | LOCKMON_DIM_USER_STACK) ||
	    lm_holders_end_matters(waiter) ||
	    cpu->next_ended == cpu->ended_full)
		return finish(state, waiter);
	return 0;
}
