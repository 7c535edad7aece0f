// SPDX-License-Identifier: GPL-2.0
#include "probe/actor.h"
#include "probe/dims.h"

void lm_dims_save(struct lm_probe_state *state, struct lm_probe_cpu *cpu, struct lm_waiter *waiter,
		  u64 now)
{
	struct lm_saved_dims *saved = &waiter->saved;

	saved->process_id = lm_id_in(state->ns, current->tgid);
	/* An exiting thread may have outlived its group's leader. */
	if (state->dims & LOCKMON_DIM_PROCESS)
		memcpy(saved->process_comm,
		       (pid_alive(current) ? current->group_leader : current)->comm,
		       LOCKMON_COMM_LEN);
	/* Copying a user stack can fault, which must not happen under a spinlock. */
	saved->ustack = 0;
	if (state->ustacks && !lm_type_spins(waiter->key.type) &&
	    !(waiter->flags & LM_WAITER_INDIRECT))
		saved->ustack = lm_ustack_take(state->ustacks, &cpu->ustack_rate, waiter, now);
}

static __always_inline u64 *put(u64 *at, const void *value, size_t size)
{
	memcpy(at, value, size);
	return at + size / sizeof(*at);
}

static __always_inline u64 *put_pair(u64 *at, u32 first, u32 second)
{
	return put(at, (const u32 []){ first, second }, sizeof(*at));
}

/* The values must be written in the order of struct lm_key_extra. */
u64 *lm_dims_write_key(struct lm_key *key, const struct lm_waiter *waiter, u32 dims)
{
	const struct lm_saved_dims *saved = &waiter->saved;
	const u64 *from = (const u64 *)&waiter->key;
	unsigned long i = waiter->key.words;
	u64 *at = (u64 *)key + i;

	/* Keys are so short that this loop costs less than memcpy(). */
	while (i--)
		WRITE_ONCE(((u64 *)key)[i], from[i]);
	if (dims & LOCKMON_DIM_ADDRESS) {
		*at++ = waiter->lock;
		at = put_pair(at, saved->place_id,
			      saved->place_id ? LOCKMON_PLACE_PROCESS : LOCKMON_PLACE_UNKNOWN);
	}
	if (dims & LOCKMON_DIM_TASK)
		at = put(at, &waiter->actor, sizeof(waiter->actor));
	if (dims & (LOCKMON_DIM_CPU | LOCKMON_DIM_USER_STACK))
		at = put_pair(at, dims & LOCKMON_DIM_CPU ? waiter->cpu : 0, saved->ustack);
	if (dims & LOCKMON_DIM_PROCESS) {
		struct lockmon_actor process = { .kind = waiter->actor.kind };

		if (process.kind == LOCKMON_ACTOR_TASK) {
			process.id = saved->process_id;
			memcpy(process.comm, saved->process_comm, LOCKMON_COMM_LEN);
		}
		at = put(at, &process, sizeof(process));
	}
	key->words = at - (u64 *)key;
	return at;
}

void lm_dims_write_holder(struct lm_key *key, u64 *at, const struct lm_holder *holder,
			  const struct lm_activity *activity, u32 dims)
{
	unsigned int depth = dims & LOCKMON_DIM_HOLDER_STACK ? activity->depth : 0;

	if (dims & LM_PROFILE_DIMS)
		at = put_pair(at, dims & LOCKMON_DIM_HOLDER_STATE ? activity->state : 0, depth);
	at = put(at, &holder->actor, sizeof(holder->actor));
	if (dims & LOCKMON_DIM_HOLDER_CGROUP)
		*at++ = holder->cgroup;
	if (depth || unlikely(holder->workqueue[0]))
		at = put(at, holder->workqueue, sizeof(holder->workqueue));
	if (depth)
		at = put(at, activity->frames, sizeof(activity->frames)) -
		     (LOCKMON_HOLDER_DEPTH - min_t(unsigned int, depth, LOCKMON_HOLDER_DEPTH)) *
		     sizeof(*activity->frames) / sizeof(*at);
	key->words = at - (u64 *)key;
}
