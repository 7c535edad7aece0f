// SPDX-License-Identifier: GPL-2.0
#include "capture/budget.h"
#include "capture/stall_log.h"
#include "capture/store.h"
#include "control/holder.h"
#include "control/state.h"
#include "control/table.h"
#include "control/waiter.h"

/* The default budget is 8 MiB on up to 8 CPUs, and rises to 64 MiB on 256. */
#define BASE_BUDGET		SZ_8M
#define BASE_CPUS		8
#define BUDGET_PER_CPU		((SZ_64M - BASE_BUDGET) / (256 - BASE_CPUS))
/* This much is set aside for page tables and small allocations. */
#define SPARE_BYTES		SZ_128K
/* While CPUs are few, their tables share this much. The reserve gets as much again. */
#define TABLES_BUDGET		(SZ_1M + SZ_256K)
#define MIN_DEFAULT_TABLE	SZ_128K
#define MAX_RESERVE		128
#define MIN_DEFAULT_ROWS	512
#define MAX_DEFAULT_ROWS	16384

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

size_t lm_budget_plan(struct lm_probe_state *state, size_t besides, unsigned int *rows)
{
	size_t row_cost = lm_store_row_cost(state->dims, state->depth);
	long budget = BASE_BUDGET, fixed;

	state->table_size = table_size_for(*rows, row_cost);
	state->reserve.count = max_t(size_t, TABLES_BUDGET / state->table_size,
				     num_possible_cpus() / 8);
	if (*rows)
		state->reserve.count = min_t(size_t, *rows * row_cost / state->table_size,
					     MAX_RESERVE);
	fixed = lm_probe_state_size(state) + lm_store_base_cost() + SPARE_BYTES + besides +
		lm_stall_log_size(state) + (nr_tables() - num_possible_cpus()) * state->table_size;
	if (num_possible_cpus() > BASE_CPUS)
		budget += (num_possible_cpus() - BASE_CPUS) * BUDGET_PER_CPU;
	/* Deep stacks and holders' profiles must not be paid for with rows. */
	if (state->depth > LOCKMON_DEFAULT_DEPTH)
		budget += LM_WAITER_SLOTS *
			  (lm_waiter_size(state->depth) - lm_waiter_size(LOCKMON_DEFAULT_DEPTH));
	if (state->dims & LM_PROFILE_DIMS)
		budget += lm_holders_size(state->dims);
	if (!*rows)
		*rows = clamp_t(long, (budget - fixed) / (long)row_cost, MIN_DEFAULT_ROWS,
				MAX_DEFAULT_ROWS);
	return fixed + *rows * row_cost;
}
