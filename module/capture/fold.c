// SPDX-License-Identifier: GPL-2.0
#include "capture/fold.h"
#include "control/collect.h"
#include "control/table.h"
#include "util/memory.h"

#define PERIOD			HZ
/* A CPU that has not answered a reader within this time is stuck. */
#define PATIENCE		(2 * HZ)

/* A throttled worker rests once it has run for this long within a second. */
#define ALLOWANCE_NS		(clamp(10 * num_online_cpus(), 200U, 800U) * NSEC_PER_MSEC)

static struct workqueue_struct *queue;

/* This starts a thread, so it is left until it is needed: a stuck host may be unable to. */
static int alloc_queue(void)
{
	/* Use high priority: a late fold loses detail, and is most needed when CPUs are busy. */
	queue = queue ?: alloc_workqueue("lockmon", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

struct workqueue_struct *lm_fold_queue(void)
{
	return queue;
}

void lm_fold_module_exit(void)
{
	if (queue)
		destroy_workqueue(queue);
}

static struct lm_table *alloc_table(struct lm_fold *fold, unsigned int cpu)
{
	struct lm_table *table = lm_table_alloc(fold->state->table_size, cpu_to_node(cpu));

	WRITE_ONCE(fold->nr_tables, fold->nr_tables + !!table);
	return table;
}

/* Returns where the empty table for @cpu's node is kept. That is NULL only if memory is short. */
static struct lm_table **spare_for(struct lm_fold *fold, unsigned int cpu)
{
	struct lm_table **spare = &fold->spares[max(cpu_to_node(cpu), 0)];

	*spare = *spare ?: alloc_table(fold, cpu);
	return spare;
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

/* Gives @cpu the table *@spare, and leaves its own there once that has been emptied. */
static void fold_cpu(struct lm_fold *fold, unsigned int cpu, struct lm_table **spare,
		     struct lm_patience *patience)
{
	struct lm_probe_state *state = fold->state;
	struct lm_table *table, *filled;

	/* A row that is added after this goes in the table that is taken, or sets them again. */
	cpumask_clear_cpu(cpu, &state->has_rows);
	cpumask_clear_cpu(cpu, &state->wants_fold);
	table = *spare ? lm_collect_table(state, cpu, *spare, patience) : NULL;
	if (!table) {
		cpumask_set_cpu(cpu, &state->has_rows);
		return;
	}

	__assign_bit(cpu, cpumask_bits(&fold->has_table), *spare != state->no_table);
	*spare = NULL;
	/* Borrowed tables come first. The last is the CPU's own, if it had one. */
	for (; table && table != state->no_table; table = filled) {
		filled = table->filled;
		empty_into(table, fold->store);
		if (filled)
			lm_reserve_return(&state->reserve, table);
		else
			*spare = table;
	}
}

static void fold_cpus(struct lm_fold *fold, const struct cpumask *cpus, struct lm_patience *patience)
{
	unsigned int cpu;

	/* cpumask_copy() would do, but it has a check that can warn, and so panic a host. */
	cpumask_and(&fold->todo, cpus, cpu_possible_mask);
	for_each_cpu(cpu, &fold->todo)
		fold_cpu(fold, cpu, spare_for(fold, cpu), patience);
}

void lm_fold_now(struct lm_fold *fold)
{
	struct lm_patience patience = { jiffies + PATIENCE };

	lockdep_assert_held(&fold->mutex);
	lm_collect_ended(fold->state, &fold->todo, &patience);
	/* A stuck CPU may have used up the patience that the others are owed. */
	patience = (struct lm_patience){ jiffies + PATIENCE };
	fold_cpus(fold, &fold->state->has_rows, &patience);
}

/* A CPU that comes back borrows from the reserve, and the next fold gives it a table again. */
static void free_offline_tables(struct lm_fold *fold, struct lm_patience *patience)
{
	struct lm_table *table;
	unsigned int cpu;

	cpumask_andnot(&fold->todo, &fold->has_table, cpu_online_mask);
	for_each_cpu(cpu, &fold->todo) {
		table = fold->state->no_table;
		fold_cpu(fold, cpu, &table, patience);
		if (table && table != fold->state->no_table) {
			kvfree(table);
			WRITE_ONCE(fold->nr_tables, fold->nr_tables - 1);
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
	struct lm_patience patience;
	u64 start;

	lm_quiet_mutex_lock(&fold->mutex);
	if (!fold->stopping) {
		start = ktime_get_ns();
		patience = (struct lm_patience){ jiffies + 2 };
		if (time_before(jiffies, fold->due)) {
			fold_cpus(fold, &fold->state->wants_fold, &patience);
		} else {
			fold->due = jiffies + PERIOD;
			fold_cpus(fold, &fold->state->has_rows, &patience);
			free_offline_tables(fold, &patience);
			lm_store_maintain(fold->store);
		}
		charge(fold, start);
		queue_delayed_work(queue, &fold->work, max_t(long, fold->due - jiffies, 1));
	}
	lm_quiet_mutex_unlock(&fold->mutex);
}

static void on_request(struct irq_work *request)
{
	struct lm_fold *fold = container_of(request, struct lm_fold, request);

	if (time_after_eq(jiffies, READ_ONCE(fold->rest_until)))
		mod_delayed_work(queue, &fold->work, 0);
}

/* No probe uses the state yet. */
static int alloc_tables(struct lm_fold *fold)
{
	struct lm_table *table;
	unsigned int cpu;

	fold->spares = kcalloc(nr_node_ids, sizeof(*fold->spares), LM_GFP);
	if (!fold->spares)
		return -ENOMEM;

	for_each_online_cpu(cpu) {
		table = *spare_for(fold, cpu) ? alloc_table(fold, cpu) : NULL;
		if (!table)
			return -ENOMEM;
		per_cpu_ptr(fold->state->cpu, cpu)->parked = table;
		__cpumask_set_cpu(cpu, &fold->has_table);
	}
	return 0;
}

int lm_fold_init(struct lm_fold *fold, struct lm_probe_state *state, struct lm_store_limits limits,
		 bool throttled)
{
	fold->state = state;
	fold->throttled = throttled;
	if (alloc_queue() || alloc_tables(fold))
		return -ENOMEM;
	fold->store = lm_store_alloc(state->dims, state->lock_depth, limits, state->filter->types);
	if (!fold->store)
		return -ENOMEM;
	lm_quiet_mutex_init(&fold->mutex);
	init_irq_work(&fold->request, on_request);
	state->fold_request = &fold->request;
	INIT_DELAYED_WORK(&fold->work, work);
	fold->rest_until = jiffies;
	fold->due = jiffies + PERIOD;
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
		/* A late answer can queue one too. */
		lm_collect_finish(fold->state);
		irq_work_sync(&fold->request);
		cancel_delayed_work_sync(&fold->work);
	}
	for (node = 0; fold->spares && node < nr_node_ids; node++)
		kvfree(fold->spares[node]);
	kfree(fold->spares);
	lm_store_free(fold->store);
}
