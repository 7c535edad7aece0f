// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "memory.h"
#include "recorder.h"

size_t lm_workspace_size(const struct lm_recorder *recorder)
{
	return lm_key_max_size(LOCKMON_DIM_ALL, recorder->depth) +
	       (recorder->dims & LOCKMON_DIM_HOLDER ? LM_MAX_SHARES * sizeof(struct lm_share) : 0);
}

void lm_workspace_init(struct lm_workspace *workspace, const struct lm_recorder *recorder,
		       u64 *buffer)
{
	workspace->key = (struct lm_key *)buffer;
	workspace->shares = (struct lm_share *)((u8 *)buffer +
						lm_key_max_size(LOCKMON_DIM_ALL, recorder->depth));
}

static size_t cpu_size(const struct lm_recorder *recorder)
{
	return sizeof(struct lm_recorder_cpu) + LM_MAX_SPINS * lm_waiter_size(recorder->depth) +
	       lm_workspace_size(recorder);
}

size_t lm_recorder_size(const struct lm_recorder *recorder)
{
	size_t size = num_possible_cpus() * (cpu_size(recorder) + recorder->table_size) +
		      recorder->reserve.count * recorder->table_size +
		      LM_WAITER_SLOTS * lm_waiter_size(recorder->depth) +
		      lm_filter_size(recorder->filter);

	if (recorder->dims & LOCKMON_DIM_HOLDER)
		size += lm_holders_size(recorder->dims & LOCKMON_DIM_HOLDER_STACK);
	if (recorder->dims & LOCKMON_DIM_USER_STACK)
		size += lm_samples_size();
	return size;
}

static int init_cpu(struct lm_recorder *recorder, unsigned int id)
{
	struct lm_recorder_cpu *cpu = per_cpu_ptr(recorder->cpu, id);
	u64 *buffer = cpu->buffers;
	unsigned int i;

	for (i = 0; i < LM_MAX_SPINS; i++) {
		cpu->spins[i] = (struct lm_waiter *)buffer;
		buffer += lm_waiter_size(recorder->depth) / sizeof(*buffer);
	}
	cpu->next_over = cpu->over;
	/* Ledgers move on, and a delay is due at once. */
	cpu->over_limit = cpu->over +
			  (recorder->dims & LOCKMON_DIM_HOLDER || recorder->delays ? 1 : LM_MAX_OVER);
	lm_workspace_init(&cpu->workspace, recorder, buffer);
	cpu->table = lm_table_alloc(recorder->table_size, cpu_to_node(id));
	return cpu->table ? 0 : -ENOMEM;
}

static int init_reserve(struct lm_reserve *reserve, size_t table_size)
{
	unsigned int i;

	reserve->slots = kcalloc(reserve->count, sizeof(*reserve->slots), LM_GFP);
	for (i = 0; reserve->slots && i < reserve->count; i++) {
		reserve->slots[i] = lm_table_alloc(table_size, NUMA_NO_NODE);
		if (!reserve->slots[i])
			return -ENOMEM;
	}
	return reserve->slots ? 0 : -ENOMEM;
}

int lm_recorder_init(struct lm_recorder *recorder)
{
	unsigned int id;

	recorder->plain = (recorder->dims & ~LOCKMON_DIM_CGROUP) == LM_PLAIN_DIMS &&
			  !recorder->filter->has_classes && !recorder->filter->cpus;
	recorder->cpu = __alloc_percpu_gfp(cpu_size(recorder), SMP_CACHE_BYTES,
					   GFP_KERNEL | __GFP_NOWARN);
	if (!recorder->cpu ||
	    lm_waiters_init(&recorder->waiters, recorder->depth,
			    recorder->dims & LOCKMON_DIM_HOLDER_STACK) ||
	    init_reserve(&recorder->reserve, recorder->table_size))
		return -ENOMEM;
	for_each_possible_cpu(id)
		if (init_cpu(recorder, id))
			return -ENOMEM;
	if (recorder->dims & LOCKMON_DIM_HOLDER) {
		recorder->holders = lm_holders_alloc(recorder->dims & LOCKMON_DIM_HOLDER_STACK,
						     recorder->ns);
		if (!recorder->holders)
			return -ENOMEM;
	}
	if (recorder->dims & LOCKMON_DIM_USER_STACK) {
		recorder->samples = lm_samples_alloc();
		if (!recorder->samples)
			return -ENOMEM;
	}
	return 0;
}

static void free_tables(struct lm_table *table)
{
	while (table) {
		struct lm_table *filled = table->filled;

		kvfree(table);
		table = filled;
	}
}

void lm_recorder_free(struct lm_recorder *recorder)
{
	unsigned int id;

	if (recorder->cpu) {
		for_each_possible_cpu(id)
			free_tables(per_cpu_ptr(recorder->cpu, id)->table);
		free_percpu(recorder->cpu);
	}
	for (id = 0; recorder->reserve.slots && id < recorder->reserve.count; id++)
		kvfree(recorder->reserve.slots[id]);
	kfree(recorder->reserve.slots);
	lm_waiters_free(&recorder->waiters);
	lm_samples_free(recorder->samples);
	vfree(recorder->holders);
	kfree(recorder->delays);
	lm_filter_free(recorder->filter);
	put_pid_ns(recorder->ns);
}

u64 lm_recorder_lost(const struct lm_recorder *recorder, enum lockmon_loss reason)
{
	unsigned int id;
	u64 lost = 0;

	for_each_possible_cpu(id)
		lost += READ_ONCE(per_cpu_ptr(recorder->cpu, id)->lost[reason]);
	return lost;
}
