// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "compat/isolation.h"
#include "control/filter.h"
#include "control/holder.h"
#include "control/state.h"
#include "control/table.h"
#include "control/ustack.h"
#include "control/waiter.h"
#include "util/memory.h"

size_t lm_workspace_size(const struct lm_probe_state *state)
{
	return lm_key_max_size(LOCKMON_DIM_ALL, state->depth) +
	       (state->dims & LOCKMON_DIM_HOLDER ? sizeof(struct lm_split) : 0);
}

void lm_workspace_init(struct lm_workspace *workspace, const struct lm_probe_state *state,
		       u64 *buffer)
{
	workspace->key = (struct lm_key *)buffer;
	workspace->split = (struct lm_split *)((u8 *)buffer +
					       lm_key_max_size(LOCKMON_DIM_ALL, state->depth));
}

size_t lm_probe_cpu_size(const struct lm_probe_state *state)
{
	return sizeof(struct lm_probe_cpu) + (LM_MAX_SPINS + 1) * lm_waiter_size(state->depth) +
	       lm_workspace_size(state);
}

size_t lm_probe_state_size(const struct lm_probe_state *state)
{
	size_t size = num_possible_cpus() * lm_probe_cpu_size(state) +
		      state->reserve.count * state->table_size + LM_TABLE_MIN_SIZE +
		      LM_WAITER_SLOTS * lm_waiter_size(state->depth) +
		      lm_filter_size(state->filter);

	if (state->dims & LOCKMON_DIM_HOLDER)
		size += lm_holders_size(state->dims);
	if (state->dims & LOCKMON_DIM_USER_STACK)
		size += lm_ustack_pool_size();
	return size;
}

static void init_cpu(struct lm_probe_state *state, unsigned int id)
{
	struct lm_probe_cpu *cpu = per_cpu_ptr(state->cpu, id);
	u64 *buffer = cpu->buffers;
	unsigned int i;

	for (i = 0; i < LM_MAX_SPINS; i++) {
		cpu->spins[i] = (struct lm_waiter *)buffer;
		buffer += lm_waiter_size(state->depth) / sizeof(*buffer);
	}
	cpu->long_spin = (struct lm_waiter *)buffer;
	buffer += lm_waiter_size(state->depth) / sizeof(*buffer);
	cpu->id = id;
	cpu->state = state;
	cpu->is_isolated = lm_cpu_is_isolated(id);
	cpu->parked = state->no_table;
	cpu->next_ended = cpu->ended;
	cpu->ended_full = cpu->ended + (cpu->is_isolated ? 1 : LM_MAX_ENDED);
	/* A holder must be noted, a user stack copied and a delay run before the task moves on. */
	cpu->ended_limit = state->dims & (LOCKMON_DIM_HOLDER | LOCKMON_DIM_USER_STACK) || state->delays ?
			   cpu->ended + 1 : cpu->ended_full;
	lm_workspace_init(&cpu->workspace, state, buffer);
}

static int init_reserve(struct lm_reserve *reserve, size_t table_size)
{
	struct lm_table *table;
	unsigned int i;

	for (i = 0; i < reserve->count; i++) {
		table = lm_table_alloc(table_size, NUMA_NO_NODE);
		if (!table)
			return -ENOMEM;
		lm_reserve_return(reserve, table);
	}
	return 0;
}

int lm_probe_state_init(struct lm_probe_state *state)
{
	unsigned int id;

	/* Only the moment when a task leaves its CPU shows whether it has been throttled. */
	atomic_set(&state->reasons_for_timelines, !!(state->dims & LOCKMON_DIM_HOLDER_STATE));
	state->fast_path = (state->dims & ~LOCKMON_DIM_CGROUP) == LM_FAST_PATH_DIMS &&
			  !state->filter->has_classes && !state->filter->cpus;
	state->no_table = lm_table_alloc(LM_TABLE_MIN_SIZE, NUMA_NO_NODE);
	state->cpu = __alloc_percpu_gfp(lm_probe_cpu_size(state), SMP_CACHE_BYTES,
					GFP_KERNEL | __GFP_NOWARN);
	if (!state->no_table || !state->cpu || lm_waiters_init(&state->waiters, state->depth) ||
	    init_reserve(&state->reserve, state->table_size))
		return -ENOMEM;
	for_each_possible_cpu(id)
		init_cpu(state, id);
	if (state->dims & LOCKMON_DIM_HOLDER) {
		state->holders = lm_holders_alloc((struct lm_holder_form){ state->ns, state->dims });
		if (!state->holders)
			return -ENOMEM;
	}
	if (state->dims & LOCKMON_DIM_USER_STACK) {
		state->ustacks = lm_ustack_pool_alloc();
		if (!state->ustacks)
			return -ENOMEM;
	}
	return 0;
}

static void free_tables(const struct lm_probe_state *state, struct lm_table *table)
{
	while (table && table != state->no_table) {
		struct lm_table *filled = table->filled;

		kvfree(table);
		table = filled;
	}
}

void lm_probe_state_free(struct lm_probe_state *state)
{
	unsigned int id;

	if (state->cpu) {
		for_each_possible_cpu(id)
			free_tables(state, per_cpu_ptr(state->cpu, id)->parked);
		free_percpu(state->cpu);
	}
	for (id = 0; id < state->reserve.count; id++)
		kvfree(state->reserve.slots[id]);
	kvfree(state->no_table);
	lm_waiters_free(&state->waiters);
	lm_ustack_pool_free(state->ustacks);
	vfree(state->holders);
	kfree(state->delays);
	lm_filter_free(state->filter);
	put_pid_ns(state->ns);
}

u64 lm_probe_state_lost(const struct lm_probe_state *state, enum lockmon_loss reason)
{
	unsigned int id;
	u64 lost = 0;

	for_each_possible_cpu(id)
		lost += READ_ONCE(per_cpu_ptr(state->cpu, id)->lost[reason]);
	return lost;
}
