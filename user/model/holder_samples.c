// SPDX-License-Identifier: GPL-2.0
#include "model/holder_samples.h"

#include <stdlib.h>

/* If the samples cover at least 1/4 of a holder's time, they are scaled up to all of it. */
#define COVERAGE_DIVISOR 4

struct stack_time {
	const struct stack *stack;
	uint64_t ns;
};

/* One task as the holder of one kind of lock. */
struct holder {
	const char *lock;
	uint32_t id;
	uint64_t sampled;	/* time in all samples, including those with no stack */
	uint64_t waited;	/* wait time in this holder's rows */
	struct stack_time *stacks;
	size_t stack_count;
};

static uint64_t hash_holder(const struct row_key *key)
{
	uint64_t words[] = { (uintptr_t)key->lock, key->holder.id };

	return hash_bytes(words, sizeof(words));
}

static bool holder_matches(const void *item, const void *wanted)
{
	const struct holder *holder = item;
	const struct row_key *key = wanted;

	return holder->lock == key->lock && holder->id == key->holder.id;
}

static struct holder *find_holder(const struct holder_samples *samples, const struct row_key *key)
{
	return hash_find(&samples->holders, hash_holder(key), holder_matches, key);
}

void holder_samples_add(struct holder_samples *samples, const struct row_key *key,
			const struct stack *stack, uint64_t ns)
{
	struct holder *holder = find_holder(samples, key);
	size_t i = 0;

	if (!holder) {
		holder = xcalloc(1, sizeof(*holder));
		*holder = (struct holder){ .lock = key->lock, .id = key->holder.id };
		hash_insert(&samples->holders, hash_holder(key), holder);
	}
	holder->sampled += ns;
	if (!stack->depth)
		return;
	while (i < holder->stack_count && holder->stacks[i].stack != stack)
		i++;
	if (i == holder->stack_count) {
		holder->stacks = grow(holder->stacks, holder->stack_count++,
				      sizeof(*holder->stacks));
		holder->stacks[i] = (struct stack_time){ .stack = stack };
	}
	holder->stacks[i].ns += ns;
}

/* Moves @part of every @whole from *@from to *@to. Returns whether that was anything. */
static bool move_time(__u64 *from, __u64 *to, uint64_t part, uint64_t whole)
{
	*to = (uint64_t)((__uint128_t)*from * part / whole);
	*from -= *to;
	return *to;
}

/*
 * Moves @stack_time's share of @rest into a new row of @table. *@weight is the sampled time
 * that @rest still represents, and is reduced to match.
 */
static void split_off(struct row_table *table, struct row *rest, uint64_t *weight,
		      const struct stack_time *stack_time)
{
	struct row share = *rest;
	bool any = false;

	if (!stack_time->ns)
		return;
	share.key.holder_stack = stack_time->stack;
	share.tally = (struct tally){};
	for (unsigned int part = 0; part < PART_COUNT; part++) {
		any |= move_time(&rest->tally.finished[part].total,
				 &share.tally.finished[part].total, stack_time->ns, *weight);
		any |= move_time(&rest->tally.in_progress[part].total,
				 &share.tally.in_progress[part].total, stack_time->ns, *weight);
	}
	any |= move_time(&rest->tally.sampled, &share.tally.sampled, stack_time->ns, *weight);
	*weight -= stack_time->ns;
	if (any)
		row_table_add(table, &share);
}

static void split_row(struct row_table *table, const struct row *row, const struct holder *holder)
{
	bool enough = holder->sampled >= holder->waited / COVERAGE_DIVISOR;
	uint64_t weight = enough ? holder->sampled : holder->waited;
	struct stack_time unexplained = { row->key.holder_stack, weight };
	const struct stack_time *largest = &unexplained;
	struct row rest = *row;

	if (enough || !row->key.holder_stack->depth) {
		for (size_t i = 0; i < holder->stack_count; i++)
			unexplained.ns -= holder->stacks[i].ns;
		for (size_t i = 0; i < holder->stack_count; i++)
			if (holder->stacks[i].ns > largest->ns)
				largest = &holder->stacks[i];
		for (size_t i = 0; i < holder->stack_count; i++)
			if (&holder->stacks[i] != largest)
				split_off(table, &rest, &weight, &holder->stacks[i]);
		if (largest != &unexplained)
			split_off(table, &rest, &weight, &unexplained);
	}
	rest.key.holder_stack = largest->stack;
	row_table_add(table, &rest);
}

void holder_samples_apply(struct holder_samples *samples, struct snapshot *snapshot)
{
	struct row_table shared = {};

	if (!samples->holders.used)
		return;
	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];
		struct holder *holder = find_holder(samples, &row->key);

		if (holder)
			holder->waited = capped_sum(holder->waited, tally_total(&row->tally));
	}
	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];
		const struct holder *holder = find_holder(samples, &row->key);

		if (holder)
			split_row(&shared, row, holder);
		else
			row_table_add(&shared, row);
	}
	row_table_release(&snapshot->table);
	snapshot->table = shared;
	holder_samples_release(samples);
}

void holder_samples_keep(const struct holder_samples *samples, struct intern_gc *gc)
{
	for (size_t i = 0; i < samples->holders.size; i++) {
		const struct holder *holder = samples->holders.slots[i].item;

		if (!holder)
			continue;
		gc_keep_name(gc, holder->lock);
		for (size_t at = 0; at < holder->stack_count; at++)
			gc_keep_stack(gc, holder->stacks[at].stack);
	}
}

void holder_samples_release(struct holder_samples *samples)
{
	for (size_t i = 0; i < samples->holders.size; i++) {
		struct holder *holder = samples->holders.slots[i].item;

		if (holder)
			free(holder->stacks);
		free(holder);
	}
	hash_release(&samples->holders);
	*samples = (struct holder_samples){};
}
