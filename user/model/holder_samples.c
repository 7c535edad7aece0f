// SPDX-License-Identifier: GPL-2.0
#include "model/holder_samples.h"

#include <stdlib.h>

/* Samples that saw a quarter of a holder's time speak for all of it. */
#define GOOD_PART 4

struct spot {
	const struct stack *stack;
	uint64_t ns;
};

/* One task as the holder of one kind of lock. */
struct holder {
	const char *lock;
	uint32_t id;
	uint64_t sampled;	/* in the spots, or running */
	uint64_t waited;	/* by the rows */
	struct spot *spots;
	size_t spot_count;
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

static struct holder *find_holder(const struct holder_samples *seen, const struct row_key *key)
{
	return hash_find(&seen->holders, hash_holder(key), holder_matches, key);
}

void holder_samples_add(struct holder_samples *seen, const struct row_key *key,
		     const struct stack *stack, uint64_t ns)
{
	struct holder *holder = find_holder(seen, key);
	size_t i = 0;

	if (!holder) {
		holder = xcalloc(1, sizeof(*holder));
		*holder = (struct holder){ .lock = key->lock, .id = key->holder.id };
		hash_insert(&seen->holders, hash_holder(key), holder);
	}
	holder->sampled += ns;
	if (!stack->depth)
		return;
	while (i < holder->spot_count && holder->spots[i].stack != stack)
		i++;
	if (i == holder->spot_count) {
		holder->spots = grow(holder->spots, holder->spot_count++, sizeof(*holder->spots));
		holder->spots[i] = (struct spot){ .stack = stack };
	}
	holder->spots[i].ns += ns;
}

/* Moves @part in @whole of the total of @from to @to. Returns whether that is anything. */
static bool move_time(struct lockmon_times *from, struct lockmon_times *to, uint64_t part,
		      uint64_t whole)
{
	to->total = (uint64_t)((__uint128_t)from->total * part / whole);
	from->total -= to->total;
	return to->total;
}

/* Takes a share of the time out of @rest, which stands for @weight, as a new row. */
static void split_off(struct row_table *table, struct row *rest, uint64_t *weight,
		      const struct spot *spot)
{
	struct row share = *rest;
	bool any = false;

	if (!spot->ns)
		return;
	share.key.holder_stack = spot->stack;
	share.tally = (struct tally){};
	for (unsigned int part = 0; part < PART_COUNT; part++) {
		any |= move_time(&rest->tally.finished[part], &share.tally.finished[part],
				 spot->ns, *weight);
		any |= move_time(&rest->tally.in_progress[part], &share.tally.in_progress[part],
				 spot->ns, *weight);
	}
	*weight -= spot->ns;
	if (any)
		row_table_add(table, &share);
}

static void share_out(struct row_table *table, const struct row *row, const struct holder *holder)
{
	bool enough = holder->sampled >= holder->waited / GOOD_PART;
	uint64_t weight = enough ? holder->sampled : holder->waited;
	struct spot elsewhere = { row->key.holder_stack, weight };
	const struct spot *largest = &elsewhere;
	struct row rest = *row;

	if (enough || !row->key.holder_stack->depth) {
		for (size_t i = 0; i < holder->spot_count; i++)
			elsewhere.ns -= holder->spots[i].ns;
		for (size_t i = 0; i < holder->spot_count; i++)
			if (holder->spots[i].ns > largest->ns)
				largest = &holder->spots[i];
		for (size_t i = 0; i < holder->spot_count; i++)
			if (&holder->spots[i] != largest)
				split_off(table, &rest, &weight, &holder->spots[i]);
		if (largest != &elsewhere)
			split_off(table, &rest, &weight, &elsewhere);
	}
	rest.key.holder_stack = largest->stack;
	row_table_add(table, &rest);
}

void holder_samples_apply(struct holder_samples *seen, struct snapshot *snapshot)
{
	struct row_table shared = {};

	if (!seen->holders.used)
		return;
	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];
		struct holder *holder = find_holder(seen, &row->key);

		if (holder)
			holder->waited = capped_sum(holder->waited, tally_total(&row->tally));
	}
	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];
		const struct holder *holder = find_holder(seen, &row->key);

		if (holder)
			share_out(&shared, row, holder);
		else
			row_table_add(&shared, row);
	}
	row_table_release(&snapshot->table);
	snapshot->table = shared;
	holder_samples_release(seen);
}

void holder_samples_keep(const struct holder_samples *seen, struct intern_gc *gc)
{
	for (size_t i = 0; i < seen->holders.size; i++) {
		const struct holder *holder = seen->holders.slots[i].item;

		if (!holder)
			continue;
		gc_keep_name(gc, holder->lock);
		for (size_t spot = 0; spot < holder->spot_count; spot++)
			gc_keep_stack(gc, holder->spots[spot].stack);
	}
}

void holder_samples_release(struct holder_samples *seen)
{
	for (size_t i = 0; i < seen->holders.size; i++) {
		struct holder *holder = seen->holders.slots[i].item;

		if (holder)
			free(holder->spots);
		free(holder);
	}
	hash_release(&seen->holders);
	*seen = (struct holder_samples){};
}
