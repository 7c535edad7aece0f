// SPDX-License-Identifier: GPL-2.0
#include "capture/fold.h"
#include "control/table.h"
#include "control/table_swap.h"
#include "util/memory.h"

#define PERIOD			HZ
/* A throttled worker rests once it has run for this long within a second. */
#define ALLOWANCE_NS		(200 * NSEC_PER_MSEC)

static struct workqueue_struct *queue;

/* This starts a thread, so it is left until it is needed: a stuck host may be unable to. */
static int alloc_queue(void)
{
	/* Use high priority: a late fold loses detail, and is most needed when CPUs are busy. */
	queue = queue ?: alloc_workqueue("lockmon", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

void lm_fold_module_exit(void)
{
	if (queue)
		destroy_workqueue(queue);
}

/* A CPU may change node when it first comes online, so its node may have no spare. */
static struct lm_table **spare_for(struct lm_fold *fold, unsigned int cpu)
{
	int node = cpu_to_node(cpu);

	if (node < 0 || !fold->spares[node])
		for (node = 0; !fold->spares[node]; node++)
			;
	return &fold->spares[node];
}

static void empty_into(struct lm_table *table, struct lm_store *store)
{
	struct lm_table_row *row = NULL;

	while ((row = lm_table_next(table, row))) {
		lm_store_add(store, row);
		cond_resched();
	}
	lm_table_clear(table);
}

void lm_fold_now(struct lm_fold *fold)
{
	unsigned int cpu;

	lockdep_assert_held(&fold->mutex);
	for_each_possible_cpu(cpu) {
		struct lm_table **spare = spare_for(fold, cpu);
		struct lm_table *table = lm_table_swap(fold->state, cpu, *spare);

		/* Borrowed tables come first. The last is the CPU's own, and is on its node. */
		while (table) {
			struct lm_table *filled = table->filled;

			empty_into(table, fold->store);
			if (filled)
				lm_reserve_return(&fold->state->reserve, table);
			else
				*spare = table;
			table = filled;
		}
	}
}

static void charge(struct lm_fold *fold, u64 start)
{
	if (start - fold->spent_since > NSEC_PER_SEC) {
		fold->spent_since = start;
		fold->spent = 0;
	}
	fold->spent += ktime_get_ns() - start;
	WRITE_ONCE(fold->rest_until,
		   jiffies + (fold->throttled && fold->spent > ALLOWANCE_NS ? PERIOD : 0));
}

static void work(struct work_struct *work)
{
	struct lm_fold *fold = container_of(work, struct lm_fold, work.work);
	u64 start;

	lm_quiet_mutex_lock(&fold->mutex);
	if (!fold->stopping) {
		start = ktime_get_ns();
		lm_fold_now(fold);
		lm_store_maintain(fold->store);
		charge(fold, start);
		queue_delayed_work(queue, &fold->work, PERIOD);
	}
	lm_quiet_mutex_unlock(&fold->mutex);
}

static void on_request(struct irq_work *request)
{
	struct lm_fold *fold = container_of(request, struct lm_fold, request);

	if (time_after_eq(jiffies, READ_ONCE(fold->rest_until)))
		mod_delayed_work(queue, &fold->work, 0);
}

static int alloc_spares(struct lm_fold *fold)
{
	unsigned int cpu;

	fold->spares = kcalloc(nr_node_ids, sizeof(*fold->spares), LM_GFP);
	if (!fold->spares)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		int node = max(cpu_to_node(cpu), 0);

		if (!fold->spares[node])
			fold->spares[node] = lm_table_alloc(fold->state->table_size,
							    cpu_to_node(cpu));
		if (!fold->spares[node])
			return -ENOMEM;
	}
	return 0;
}

int lm_fold_init(struct lm_fold *fold, struct lm_probe_state *state, unsigned int rows,
		 bool throttled)
{
	fold->state = state;
	fold->throttled = throttled;
	if (alloc_queue() || alloc_spares(fold))
		return -ENOMEM;
	fold->store = lm_store_alloc(state->dims, state->lock_depth, rows, state->filter->types,
				     state->filter->cgroup_v1);
	if (!fold->store)
		return -ENOMEM;
	lm_quiet_mutex_init(&fold->mutex);
	init_irq_work(&fold->request, on_request);
	state->fold_request = &fold->request;
	INIT_DELAYED_WORK(&fold->work, work);
	fold->rest_until = jiffies;
	queue_delayed_work(queue, &fold->work, PERIOD);
	return 0;
}

void lm_fold_free(struct lm_fold *fold)
{
	unsigned int node;

	if (fold->store) {
		/*
		 * A fold can queue a request, which queues the worker. Break that cycle
		 * before waiting for either.
		 */
		lm_quiet_mutex_lock(&fold->mutex);
		fold->stopping = true;
		lm_quiet_mutex_unlock(&fold->mutex);
		irq_work_sync(&fold->request);
		cancel_delayed_work_sync(&fold->work);
	}
	for (node = 0; fold->spares && node < nr_node_ids; node++)
		kvfree(fold->spares[node]);
	kfree(fold->spares);
	lm_store_free(fold->store);
}
