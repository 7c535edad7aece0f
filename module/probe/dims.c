// SPDX-License-Identifier: GPL-2.0
#include "probe/actor.h"
#include "probe/dims.h"

#define DIM(name, kind, field) {					\
	LOCKMON_DIM_##name, LM_DIM_##kind,				\
	offsetof(struct lm_key_extra, field), offsetofend(struct lm_key_extra, field) \
}

const struct lm_dim lm_dims[] = {
	DIM(ADDRESS, ADDRESS, address),
	DIM(TASK, ACTOR, task),
	DIM(CPU, NUMBER, cpu),
	DIM(USER_STACK, NUMBER, ustack),
	DIM(PROCESS, ACTOR, process),
	DIM(HOLDER, ACTOR, holder),
	{}
};

unsigned int lm_dims_words(u32 dims)
{
	size_t size = offsetofend(struct lm_key_extra, holder_depth);
	const struct lm_dim *each;

	for (each = lm_dims; each->dim; each++)
		if (dims & each->dim)
			size = max_t(size_t, size, each->end);
	return DIV_ROUND_UP(size, sizeof(u64));
}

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

struct lm_key_extra *lm_dims_write_key(struct lm_key *key, const struct lm_waiter *waiter, u32 dims,
				       unsigned long words)
{
	const struct lm_saved_dims *saved = &waiter->saved;
	const u64 *from = (const u64 *)&waiter->key;
	unsigned long i, head = waiter->key.words;
	struct lm_key_extra *extra = (struct lm_key_extra *)((u64 *)key + head);

	/* Keys are so short that these loops cost less than memcpy() and memset(). */
	for (i = head; i--;)
		WRITE_ONCE(((u64 *)key)[i], from[i]);
	for (i = words; i--;)
		WRITE_ONCE(((u64 *)extra)[i], 0);
	key->words = head + words;

	if (dims & LOCKMON_DIM_ADDRESS) {
		extra->address = waiter->lock;
		extra->place_id = saved->place_id;
		extra->place = saved->place_id ? LOCKMON_PLACE_PROCESS : LOCKMON_PLACE_UNKNOWN;
	}
	if (dims & LOCKMON_DIM_TASK)
		extra->task = waiter->actor;
	if (dims & LOCKMON_DIM_PROCESS) {
		extra->process.kind = waiter->actor.kind;
		if (waiter->actor.kind == LOCKMON_ACTOR_TASK) {
			extra->process.id = saved->process_id;
			memcpy(extra->process.comm, saved->process_comm, LOCKMON_COMM_LEN);
		}
	}
	if (dims & LOCKMON_DIM_CPU)
		extra->cpu = waiter->cpu;
	if (dims & LOCKMON_DIM_USER_STACK)
		extra->ustack = saved->ustack;
	return extra;
}
