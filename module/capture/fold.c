// SPDX-License-Identifier: GPL-2.0
#include "capture/fold.h"
#include "probe/active.h"
#include "util/memory.h"

#define PERIOD			HZ
/* What a throttled worker may spend in a second. */
#define ALLOWANCE_NS		(200 * NSEC_PER_MSEC)

/* The default budget is 8 MiB on up to 8 CPUs, and rises to 64 MiB on 256. */
#define BASE_BUDGET		SZ_8M
#define BASE_CPUS		8
#define BUDGET_PER_CPU		((SZ_64M - BASE_BUDGET) / (256 - BASE_CPUS))
/* Kept back for page tables and small allocations. */
#define SPARE_BYTES		SZ_128K
/* For the CPUs' own tables while they are few, and as much again for the reserve. */
#define TABLES_BUDGET		(SZ_1M + SZ_256K)
#define MIN_DEFAULT_TABLE	SZ_128K
#define MAX_RESERVE		128
#define MIN_DEFAULT_ROWS	512
#define MAX_DEFAULT_ROWS	16384

static struct workqueue_struct *queue;

int lm_fold_module_init(void)
{
	/* A fold that comes late loses detail, and comes when the CPUs are busiest. */
	queue = alloc_workqueue("lockmon", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

void lm_fold_module_exit(void)
{
	destroy_workqueue(queue);
}

static unsigned int nr_tables(void)
{
	return num_possible_cpus() + min_t(unsigned int, num_possible_cpus(), num_possible_nodes());
}

static size_t table_size_for(unsigned int rows, size_t row_cost)
{
	size_t size = clamp_t(size_t, TABLES_BUDGET / nr_tables(), MIN_DEFAULT_TABLE,
			      LM_TABLE_MAX_SIZE);

	if (rows > MAX_DEFAULT_ROWS)
		size = LM_TABLE_MAX_SIZE;
	else if (rows)
		size = clamp_t(size_t, rows * row_cost, LM_TABLE_MIN_SIZE, size);
	return rounddown_pow_of_two(size);
}

size_t lm_fold_plan(struct lm_fold *fold, size_t besides, unsigned int *rows)
{
	struct lm_probe_state *state = &fold->state;
	size_t row_cost = lm_store_row_cost(state->dims, state->depth);
	long budget = BASE_BUDGET, fixed;

	state->table_size = table_size_for(*rows, row_cost);
	state->reserve.count = max_t(size_t, TABLES_BUDGET / state->table_size,
					num_possible_cpus() / 8);
	if (*rows)
		state->reserve.count = min_t(size_t, *rows * row_cost / state->table_size,
						MAX_RESERVE);
	fixed = lm_state_size(state) + lm_store_base_cost() + SPARE_BYTES + besides +
		(nr_tables() - num_possible_cpus()) * state->table_size;
	if (num_possible_cpus() > BASE_CPUS)
		budget += (num_possible_cpus() - BASE_CPUS) * BUDGET_PER_CPU;
	if (!*rows)
		*rows = clamp_t(long, (budget - fixed) / (long)row_cost, MIN_DEFAULT_ROWS,
				MAX_DEFAULT_ROWS);
	return fixed + *rows * row_cost;
}

/* mutex_lock() would put lockmon's own waits in its reports. */
void lm_fold_lock(struct lm_fold *fold)
{
	wait_event(fold->unlocked, mutex_trylock(&fold->mutex));
}

void lm_fold_unlock(struct lm_fold *fold)
{
	mutex_unlock(&fold->mutex);
	wake_up(&fold->unlocked);
}

/* The node of a CPU that has never been online may change when it comes. */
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
		struct lm_table *table = lm_active_take_table(&fold->state, cpu, *spare);

		/* The last is the CPU's own, and on its node. */
		while (table) {
			struct lm_table *filled = table->filled;

			empty_into(table, fold->store);
			if (filled)
				lm_reserve_return(&fold->state.reserve, table);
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

	lm_fold_lock(fold);
	if (!fold->stopping) {
		start = ktime_get_ns();
		lm_fold_now(fold);
		lm_store_tend(fold->store);
		charge(fold, start);
		queue_delayed_work(queue, &fold->work, PERIOD);
	}
	lm_fold_unlock(fold);
}

static void kick(struct irq_work *kick)
{
	struct lm_fold *fold = container_of(kick, struct lm_fold, state.kick);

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
			fold->spares[node] = lm_table_alloc(fold->state.table_size,
							    cpu_to_node(cpu));
		if (!fold->spares[node])
			return -ENOMEM;
	}
	return 0;
}

int lm_fold_init(struct lm_fold *fold, unsigned int rows)
{
	if (lm_state_init(&fold->state) || alloc_spares(fold))
		return -ENOMEM;
	fold->store = lm_store_alloc(fold->state.dims, fold->state.depth, rows,
				     fold->state.filter->cgroup_v1);
	if (!fold->store)
		return -ENOMEM;
	mutex_init(&fold->mutex);
	init_waitqueue_head(&fold->unlocked);
	init_irq_work(&fold->state.kick, kick);
	INIT_DELAYED_WORK(&fold->work, work);
	fold->rest_until = jiffies;
	queue_delayed_work(queue, &fold->work, PERIOD);
	return 0;
}

void lm_fold_free(struct lm_fold *fold)
{
	unsigned int node;

	if (fold->store) {
		/* A fold may queue a kick and a kick the worker, which must then do nothing. */
		lm_fold_lock(fold);
		fold->stopping = true;
		lm_fold_unlock(fold);
		irq_work_sync(&fold->state.kick);
		cancel_delayed_work_sync(&fold->work);
	}
	for (node = 0; fold->spares && node < nr_node_ids; node++)
		kvfree(fold->spares[node]);
	kfree(fold->spares);
	lm_store_free(fold->store);
	lm_state_free(&fold->state);
}
