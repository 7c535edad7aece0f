// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/snapshot.h"
#include "model/type.h"
#include "util/error.h"

static void fill_value(union dim_value *value, enum dim_kind kind, bool lost)
{
	const char *placeholder = lost ? name_other : name_unknown;

	if (kind == DIM_IS_NAME && (lost || !value->name))
		value->name = placeholder;
	else if (kind == DIM_IS_STACK && (lost || !value->stack))
		value->stack = lost ? stack_other() : stack_empty();
	else if (kind == DIM_IS_ACTOR && (lost || !value->actor.name))
		value->actor = (struct actor){ .name = placeholder };
	else if ((kind == DIM_IS_NUMBER || kind == DIM_IS_ADDRESS) && lost)
		value->number = NUMBER_OTHER;
}

/* Drops all but @dims, and gives each of those a value: its own, "other" or "unknown". */
static void normalise_key(struct row_key *key, uint32_t dims)
{
	uint32_t lost = dims_lost_at(key->detail);

	key_project(key, dims | BIT(DIM_TYPE));
	key->caller = NULL;
	if (lost)
		key->cache = NULL;
	for_each_dim(dim, dims & ~BIT(DIM_TYPE))
		fill_value(key_value(key, dim), dim_table[dim].kind, lost & BIT(dim));
}

bool snapshot_has(const struct snapshot *snapshot, const struct row_key *key)
{
	struct row_key own = *key;

	normalise_key(&own, snapshot->dims);
	return row_table_find(&snapshot->table, &own);
}

void snapshot_add(struct snapshot *snapshot, const struct row *row)
{
	struct row own = *row;

	normalise_key(&own.key, snapshot->dims);
	own.types = BIT(own.key.type);
	own.tally.worst.stack = own.key.stack;
	row_table_add(&snapshot->table, &own);
}

void snapshot_add_waiter(struct snapshot *snapshot, const struct waiter *waiter)
{
	snapshot->waiters = grow(snapshot->waiters, snapshot->waiter_count, sizeof(*waiter));
	snapshot->waiters[snapshot->waiter_count] = *waiter;
	normalise_key(&snapshot->waiters[snapshot->waiter_count++].key, DIMS_ALL);
}

void snapshot_add_stall(struct snapshot *snapshot, const struct stall *stall)
{
	struct stalls *stalls = &snapshot->stalls;

	stalls->items = grow(stalls->items, stalls->count, sizeof(*stall));
	stalls->items[stalls->count] = *stall;
	normalise_key(&stalls->items[stalls->count].longest.key, DIMS_ALL);
	normalise_key(&stalls->items[stalls->count++].culprit.key, DIMS_ALL);
}

void snapshot_add_found(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		const struct waiter *waiter = &snapshot->waiters[i];
		struct row row = { .key = waiter->key };

		row.tally.in_progress[PART_WHOLE] =
			(struct lockmon_times){ 1, waiter->age, waiter->age, waiter->age };
		if (waiter->found && snapshot_types(snapshot) & BIT(waiter->key.type))
			snapshot_add(snapshot, &row);
	}
}

static const char *common_text(const char *one, const char *other)
{
	return one == other ? one : intern(NAME_VARIOUS);
}

static void merge_origin(struct origin *origin, const struct origin *more)
{
	origin->mixed_kernels |= more->mixed_kernels || origin->kernel != more->kernel;
	origin->mixed_hosts |= more->mixed_hosts || origin->host != more->host ||
			       origin->mixed_kernels;
	origin->host = common_text(origin->host, more->host);
	origin->kernel = common_text(origin->kernel, more->kernel);
	origin->capture = common_text(origin->capture, more->capture);
	origin->filters = common_text(origin->filters, more->filters);
	origin->capture_id = origin->capture_id && more->capture_id ?
			     origin->capture_id + more->capture_id : 0;
	origin->offset = capped_sum(origin->offset, more->offset);
	origin->started = MIN(origin->started, more->started);
	origin->ended = origin->ended && more->ended ? MAX(origin->ended, more->ended) : 0;
	origin->cpus = MAX(origin->cpus, more->cpus);
	origin->merged = MIN(origin->merged + more->merged, INT32_MAX);
	origin->raw_addresses |= more->raw_addresses;
}

static void narrow(struct snapshot *snapshot, uint32_t dims)
{
	struct row_table wide = snapshot->table;

	snapshot->dims = dims;
	snapshot->table = (struct row_table){};
	for (size_t i = 0; i < wide.count; i++)
		snapshot_add(snapshot, wide.rows[i]);
	row_table_release(&wide);
}

void snapshot_merge_heading(struct snapshot *snapshot, const struct snapshot *file)
{
	if (!snapshot->origin.merged) {
		*snapshot = *file;
		return;
	}
	merge_origin(&snapshot->origin, &file->origin);
	snapshot->duration = capped_sum(snapshot->duration, file->duration);
	snapshot->uncovered |= file->uncovered;
	snapshot->excluded |= file->excluded;
	/* One file's spin time plus another's whole waits is no usable measure of mutexes. */
	if (snapshot->mutex_part != file->mutex_part)
		snapshot->excluded |= BIT(LOCKMON_TYPE_MUTEX);
	snapshot->has_caches &= file->has_caches;
	snapshot->by_kprobe |= file->by_kprobe;
	snapshot->by_scheduler |= file->by_scheduler;
	snapshot->sampled |= file->sampled;
	for (int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		snapshot->lost[reason] = capped_sum(snapshot->lost[reason], file->lost[reason]);
	amount_sum(&snapshot->left_out.rejected, file->left_out.rejected);
	amount_sum(&snapshot->left_out.undecided, file->left_out.undecided);
	amount_sum(&snapshot->left_out.truncated, file->left_out.truncated);
	skipped_merge(&snapshot->skipped, &file->skipped);
	snapshot->estimated |= file->estimated;
	snapshot->has_stalls |= file->has_stalls;
	snapshot->stalls.begun = capped_sum(snapshot->stalls.begun, file->stalls.begun);
	snapshot->stalls.dropped = capped_sum(snapshot->stalls.dropped, file->stalls.dropped);
	/* Drop the waiters: those from different files could link up into false chains. */
	snapshot->has_waiters = false;
	snapshot->waiter_count = 0;
	if (snapshot->dims & ~file->dims)
		narrow(snapshot, snapshot->dims & file->dims);
}

void snapshot_release(struct snapshot *snapshot)
{
	row_table_release(&snapshot->table);
	free(snapshot->waiters);
	free(snapshot->stalls.items);
	*snapshot = (struct snapshot){};
}

uint32_t snapshot_types(const struct snapshot *snapshot)
{
	return TYPES_KNOWN & ~(snapshot->uncovered | snapshot->excluded);
}

uint64_t snapshot_lost(const struct snapshot *snapshot)
{
	uint64_t lost = 0;

	for (int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		lost = capped_sum(lost, snapshot->lost[reason]);
	return lost;
}

static const struct {
	const char *name;
	const char *cause;
} losses[LOCKMON_LOST_COUNT] = {
	[LOCKMON_LOST_WAITERS] = { "waiters", "too many tasks were waiting" },
	[LOCKMON_LOST_NESTED] = { "nested", "they were nested too deeply" },
	[LOCKMON_LOST_MISSED] = { "missed", "a kprobe did not run" },
	[LOCKMON_LOST_OVERFLOW] = { "overflow", "a full table could not keep their types" },
};

const char *loss_name(enum lockmon_loss reason)
{
	return losses[reason].name;
}

const char *loss_cause(enum lockmon_loss reason)
{
	return losses[reason].cause;
}

int snapshot_require(const struct snapshot *snapshot, uint32_t dims)
{
	uint32_t kept = snapshot->dims | BIT(DIM_TYPE);
	char *missing, *all;

	if (!(dims & ~kept))
		return 0;
	missing = dims_text(dims & ~kept, ",");
	all = dims_text(dims | kept, ",");
	if (snapshot->origin.ended)
		fail("the history was kept without %s; for later periods, start the capture with --by %s",
		     missing, all);
	else if (snapshot->origin.merged)
		fail("%s saved without %s; make one with: lockmon record --by %s -d SECONDS",
		     snapshot->origin.merged > 1 ? "a snapshot was" : "the snapshot was", missing,
		     missing);
	else
		fail("the capture does not keep %s; use -d SECONDS, or: lockmon start NAME --by %s",
		     missing, all);
	free(missing);
	free(all);
	return -1;
}
