// SPDX-License-Identifier: GPL-2.0
/* Applying filters to a snapshot. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "util/error.h"

enum verdict {
	VERDICT_OUT,
	VERDICT_IN,
	VERDICT_UNDECIDED,	/* the row gave up what the filter asks about */
};

struct row_filter {
	const struct filter *filter;
	uint32_t active;		/* FILTER_* */
	const char **cgroups;		/* inert, like the names that they meet */
	bool *frame_seen;		/* for -S, by serial */
	bool *frame_matches;
	struct row piece;		/* of the last row, if not all of it passed */
	bool estimated;
};

/* Whether @key has item number @item of one list of a filter. */
typedef bool (*item_test_fn)(const struct row_filter *filtering, const struct row_key *key, size_t item);

static bool has_lock(const struct row_filter *filtering, const struct row_key *key, size_t item)
{
	const char *term = filtering->filter->locks.items[item];
	uint64_t address;

	return lock_term_matches(term, key->lock) ||
	       (key->address && lock_term_address(term, &address) && address == key->address);
}

static bool has_cgroup(const struct row_filter *filtering, const struct row_key *key, size_t item)
{
	return cgroup_contains(filtering->cgroups[item], key->cgroup);
}

static bool has_pid(const struct row_filter *filtering, const struct row_key *key, size_t item)
{
	return key->process.id == filtering->filter->pids.items[item];
}

static bool has_tid(const struct row_filter *filtering, const struct row_key *key, size_t item)
{
	return key->task.id == filtering->filter->tids.items[item];
}

static bool has_any(const struct row_filter *filtering, const struct row_key *key, item_test_fn test,
		    size_t count)
{
	for (size_t item = 0; item < count; item++) {
		if (test(filtering, key, item))
			return true;
	}
	return false;
}

static bool names_symbol(const struct string_list *symbols, const struct frame *frame)
{
	/* lockmon's own frames are in every stack, and say nothing. */
	if (!frame->symbol || (frame->locking && frame->module))
		return false;
	for (size_t i = 0; i < symbols->count; i++) {
		if (strstr(frame->symbol, symbols->items[i]))
			return true;
	}
	return false;
}

static bool has_symbol(struct row_filter *filtering, const struct stack *stack)
{
	if (!stack || stack == stack_other())
		return false;
	for (size_t i = 0; i < stack->depth; i++) {
		uint32_t serial = stack->frames[i]->serial;

		if (!filtering->frame_seen[serial]) {
			filtering->frame_seen[serial] = true;
			filtering->frame_matches[serial] = names_symbol(&filtering->filter->symbols,
								    stack->frames[i]);
		}
		if (filtering->frame_matches[serial])
			return true;
	}
	return false;
}

static bool passes(struct row_filter *filtering, const struct row_key *key, uint32_t which)
{
	const struct filter *filter = filtering->filter;

	switch (which) {
	case FILTER_CPUS:
		return id_list_has(&filter->cpus, key->cpu);
	case FILTER_TASKS:
		return id_list_has(&filter->pids, key->process.id) ||
		       id_list_has(&filter->tids, key->task.id);
	case FILTER_CGROUPS:
		return has_any(filtering, key, has_cgroup, filter->cgroups.count);
	case FILTER_TYPES:
		return filter->types & BIT(key->type);
	case FILTER_LOCKS:
		return has_any(filtering, key, has_lock, filter->locks.count);
	case FILTER_SYMBOLS:
		return has_symbol(filtering, key->stack) || has_symbol(filtering, key->user_stack);
	default:
		return true;
	}
}

/* Judges by every filter but the minimum wait. */
static enum verdict row_filter_key(struct row_filter *filtering, const struct row_key *key)
{
	uint32_t lost = dims_lost_at(key->detail);
	enum verdict verdict = VERDICT_IN;

	for (uint32_t left = filtering->active; left; left &= left - 1) {
		uint32_t which = left & -left;

		if (passes(filtering, key, which))
			continue;
		if (!lost || !(filter_dims(filtering->filter, which) & lost))
			return VERDICT_OUT;
		verdict = VERDICT_UNDECIDED;
	}
	return verdict;
}

bool row_filter_waiter(struct row_filter *filtering, const struct waiter *waiter)
{
	return waiter->age >= filtering->filter->min_wait && row_filter_key(filtering, &waiter->key) == VERDICT_IN;
}

const struct row *row_filter_row(struct row_filter *filtering, const struct row *row, struct amount *undecided)
{
	enum verdict verdict = row_filter_key(filtering, &row->key);
	enum part part = row->key.type == LOCKMON_TYPE_MUTEX ? filtering->filter->mutex_part :
							       PART_WHOLE;
	struct tally tally = {};

	if (verdict == VERDICT_UNDECIDED)
		amount_add(undecided, &row->tally);
	if (verdict != VERDICT_IN)
		return NULL;
	if (part == PART_WHOLE && !(filtering->active & FILTER_MIN_WAIT))
		return tally_is_empty(&row->tally) ? NULL : row;

	if (filtering->active & FILTER_MIN_WAIT)
		filtering->estimated |= !tally_longer(&tally, &row->tally, filtering->filter->min_wait);
	else
		tally_add(&tally, &row->tally);
	tally_release(&filtering->piece.tally);
	filtering->piece = *row;
	filtering->piece.tally = tally;
	if (part != PART_WHOLE) {
		filtering->piece.tally = (struct tally){};
		tally_part(&filtering->piece.tally, &tally, part);
		tally_release(&tally);
	}
	return tally_is_empty(&filtering->piece.tally) ? NULL : &filtering->piece;
}

bool row_filter_estimated(const struct row_filter *filtering)
{
	return filtering->estimated;
}

static bool occurs(const struct row_filter *filtering, const struct snapshot *snapshot, item_test_fn test,
		   size_t item)
{
	for (size_t i = 0; i < snapshot->table.count; i++) {
		if (test(filtering, &snapshot->table.rows[i]->key, item))
			return true;
	}
	return false;
}

/* Every kernel has these, so they cannot be slips of the pen. */
static bool is_common_lock(const char *term)
{
	return !strcmp(term, "mmap_lock") || !strcmp(term, "siglock") ||
	       !strcmp(term, "rq_lock") || !strcmp(term, "zone_lock");
}

/* A misspelt name must not pass for a quiet system. */
static int check_names(const struct row_filter *filtering, const struct snapshot *snapshot)
{
	uint32_t unchecked = filtering->active & ~snapshot->checked;
	const struct filter *filter = filtering->filter;

	for (size_t i = 0; unchecked & FILTER_CPUS && i < filter->cpus.count; i++) {
		if (snapshot->origin.cpus && filter->cpus.items[i] >= snapshot->origin.cpus)
			return fail("the snapshot's host has no CPU %" PRIu32,
				    filter->cpus.items[i]);
	}
	for (size_t i = 0; unchecked & FILTER_TASKS && i < filter->pids.count; i++) {
		if (!occurs(filtering, snapshot, has_pid, i))
			return fail("the snapshot has no waits by process %" PRIu32,
				    filter->pids.items[i]);
	}
	for (size_t i = 0; unchecked & FILTER_TASKS && i < filter->tids.count; i++) {
		if (!occurs(filtering, snapshot, has_tid, i))
			return fail("the snapshot has no waits by thread %" PRIu32,
				    filter->tids.items[i]);
	}
	for (size_t i = 0; unchecked & FILTER_CGROUPS && i < filter->cgroups.count; i++) {
		if (!occurs(filtering, snapshot, has_cgroup, i))
			return fail("the snapshot has no waits in cgroup '%s'; --by cgroup lists them",
				    filtering->cgroups[i]);
	}
	if (filtering->active & FILTER_LOCKS && lock_terms_check_names(&filter->locks))
		return -1;
	for (size_t i = 0; unchecked & FILTER_LOCKS && i < filter->locks.count; i++) {
		if (!is_common_lock(filter->locks.items[i]) && !occurs(filtering, snapshot, has_lock, i))
			return fail("the snapshot has no waits on lock '%s'; --by lock lists them",
				    filter->locks.items[i]);
	}
	return 0;
}

struct row_filter *row_filter_new(const struct filter *filter, const struct snapshot *snapshot)
{
	static const struct filter none;
	struct row_filter *filtering = xcalloc(1, sizeof(*filtering));

	filter = filter ? filter : &none;
	filtering->filter = filter;
	filtering->active = filter_given(filter) & ~snapshot->applied;
	filtering->frame_seen = xcalloc(frame_serials(), sizeof(bool));
	filtering->frame_matches = xcalloc(frame_serials(), sizeof(bool));
	filtering->cgroups = xcalloc(filter->cgroups.count, sizeof(*filtering->cgroups));
	for (size_t i = 0; i < filter->cgroups.count; i++)
		filtering->cgroups[i] = intern_inert(filter->cgroups.items[i],
						 strlen(filter->cgroups.items[i]));
	if (snapshot_require(snapshot, filter_dims(filter, filtering->active)) ||
	    check_names(filtering, snapshot)) {
		row_filter_free(filtering);
		return NULL;
	}
	return filtering;
}

void row_filter_free(struct row_filter *filtering)
{
	tally_release(&filtering->piece.tally);
	free(filtering->cgroups);
	free(filtering->frame_seen);
	free(filtering->frame_matches);
	free(filtering);
}

int snapshot_filter(struct snapshot *out, const struct snapshot *snapshot,
		    const struct filter *filter)
{
	struct row_filter *filtering = row_filter_new(filter, snapshot);

	if (!filtering)
		return -1;
	*out = *snapshot;
	out->table = (struct row_table){};
	out->waiters = NULL;
	out->waiter_count = 0;
	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = row_filter_row(filtering, snapshot->table.rows[i], &out->undecided);

		if (row)
			row_table_add(&out->table, row);
	}
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		if (row_filter_waiter(filtering, &snapshot->waiters[i]))
			snapshot_add_waiter(out, &snapshot->waiters[i]);
	}
	out->estimated |= filtering->estimated;
	row_filter_free(filtering);
	return 0;
}
