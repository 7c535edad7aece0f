// SPDX-License-Identifier: GPL-2.0
#include "capture/budget.h"
#include "capture/stall_log.h"
#include "control/holder.h"
#include "control/state.h"
#include "control/table.h"
#include "control/waiter.h"

/* The default budget is 8 MiB on up to 8 online CPUs, and rises to 64 MiB on 256. */
#define BASE_BUDGET		SZ_8M
#define BASE_CPUS		8
#define BUDGET_PER_CPU		((SZ_64M - BASE_BUDGET) / (256 - BASE_CPUS))

/* This much is set aside for page tables and small allocations. */
#define SPARE_BYTES		SZ_128K

/*
 * While CPUs are few, their tables share this much, and the reserve gets as much again. A capture
 * that is drained has no use for a large store, so it gives twice as much to both.
 */
#define TABLES_BUDGET		SZ_512K
#define MIN_DEFAULT_TABLE	SZ_128K

/* With room for more rows than this, tables are as large as they can be. */
#define MANY_ROWS		16384

/* The fold has a spare table for each node. */
static unsigned int nr_tables(void)
{
	return num_online_cpus() + min_t(unsigned int, num_online_cpus(), num_online_nodes());
}

static size_t table_size_for(size_t budget, unsigned int rows, size_t row_size)
{
	size_t size = clamp_t(size_t, budget / nr_tables(), MIN_DEFAULT_TABLE, LM_TABLE_MAX_SIZE);

	if (rows > MANY_ROWS)
		size = LM_TABLE_MAX_SIZE;
	else if (rows)
		size = clamp_t(size_t, rows * row_size, LM_TABLE_MIN_SIZE, size);
	return rounddown_pow_of_two(size);
}

size_t lm_budget_plan(struct lm_probe_state *state, size_t besides, unsigned int rows,
		      bool is_drained, struct lm_store_limits *limits)
{
	/* A table is folded when it is half full. */
	size_t row_size = 2 * (sizeof(struct lm_table_row) + lm_key_max_size(state->dims, state->depth));
	size_t tables = is_drained || rows ? TABLES_BUDGET / 2 * 5 : TABLES_BUDGET;
	long budget = BASE_BUDGET, fixed;

	state->table_size = table_size_for(tables, rows, row_size);
	state->reserve.count = min_t(size_t, LM_MAX_RESERVE,
				     rows ? max_t(size_t, rows * row_size / state->table_size, 1) :
				     max_t(size_t, tables / state->table_size, num_online_cpus() / 4));
	fixed = lm_probe_state_size(state) + SPARE_BYTES + besides + lm_stall_log_size(state);

	if (num_online_cpus() > BASE_CPUS)
		budget += (num_online_cpus() - BASE_CPUS) * BUDGET_PER_CPU;
	/* Deep stacks, holders' profiles and CPUs that are not there must not be paid for with rows. */
	if (state->depth > LOCKMON_DEFAULT_DEPTH)
		budget += LM_WAITER_SLOTS *
			  (lm_waiter_size(state->depth) - lm_waiter_size(LOCKMON_DEFAULT_DEPTH));
	if (state->dims & LM_PROFILE_DIMS)
		budget += lm_holders_size(state->dims);
	budget += (num_possible_cpus() - num_online_cpus()) * lm_probe_cpu_size(state);

	*limits = rows ? lm_store_limits_for_rows(state->dims, state->depth, rows) :
			 lm_store_limits_for_memory(state->dims, state->depth,
						    budget - fixed - nr_tables() * state->table_size);
	return fixed + lm_store_size(*limits);
}
