// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/jiffies.h>

#include "capture/store.h"
#include "probe/dim_table.h"
#include "util/memory.h"

/* Every store has this much for labels, and room for the rows of all types. */
#define LABEL_BASE_BYTES	SZ_256K
#define ROW_BASE_BYTES		SZ_64K

/* What a packed row takes besides its key: as a rule, and hardly ever more than. */
#define USUAL_ROW_BYTES		96
#define LARGE_ROW_BYTES		320

#define MIN_DEFAULT_BYTES	SZ_1M
#define MAX_DEFAULT_ROWS	65536

/*
 * A row's heat is its wait time, in units of 256 ns. It loses a sixteenth each minute, and so
 * halves in about eleven.
 */
#define HEAT_SHIFT		8
#define COOLING_PERIOD		(60 * HZ)
#define COOLING_SHARE		16

/* Blocked waits are far longer than lock waits, and at full weight would crowd those out. */
#define BLOCKED_SHIFT		8

#define MAX_RECORD_SIZE \
	(sizeof(struct lm_record) + 2 * LM_RECORD_SLACK + \
	 LM_PACKED_SIZE(LM_KEY_MAX_SIZE + sizeof(struct lm_figures)))

struct lm_store_limits lm_store_limits_for_rows(u32 dims, unsigned int depth, unsigned int rows)
{
	return (struct lm_store_limits){
		.rows = rows,
		.row_bytes = ROW_BASE_BYTES + rows * (LARGE_ROW_BYTES + lm_key_max_size(dims, depth)),
		.label_bytes = LABEL_BASE_BYTES + (size_t)rows * USUAL_ROW_BYTES,
	};
}

struct lm_store_limits lm_store_limits_for_memory(u32 dims, unsigned int depth, long memory)
{
	size_t row = USUAL_ROW_BYTES + lm_key_max_size(dims, depth) / 3, bytes;

	/* Labels get a fifth as much as rows do, and the buckets need under a thirtieth. */
	memory -= lm_store_size((struct lm_store_limits){ LOCKMON_MIN_ROWS, 0, LABEL_BASE_BYTES });
	bytes = clamp_t(long, memory / 37 * 30, MIN_DEFAULT_BYTES, MAX_DEFAULT_ROWS * row / 7 * 8);
	return (struct lm_store_limits){ bytes / 8 * 7 / row, bytes, LABEL_BASE_BYTES + bytes / 5 };
}

size_t lm_store_size(struct lm_store_limits limits)
{
	/* The extra is for rounding up to pages, and for one key's labels beyond the limit. */
	return sizeof(struct lm_store) + limits.row_bytes + lm_arena_index_size(limits.rows) +
	       limits.label_bytes + SZ_64K;
}

struct lm_store *lm_store_alloc(u32 dims, unsigned int depth, struct lm_store_limits limits,
				u32 types)
{
	struct lm_store *store = lm_alloc_large(sizeof(*store));
	size_t key_size = lm_key_max_size(LOCKMON_DIM_ALL, depth);

	if (!store)
		return NULL;

	lm_resolver_init(&store->resolver, dims & LOCKMON_DIM_STACK ? depth : 0,
			 lm_dims_words(dims), types);
	store->dims = dims;
	store->limits = limits;
	store->next_cooling = jiffies + COOLING_PERIOD;
	store->key = kmalloc(key_size, LM_GFP);
	store->row = kzalloc(offsetof(struct lm_store_row, key) + key_size, LM_GFP);
	if (!store->key || !store->row || lm_arena_init(&store->arena, limits.row_bytes, limits.rows)) {
		lm_store_free(store);
		return NULL;
	}
	return store;
}

void lm_store_free(struct lm_store *store)
{
	if (!store)
		return;

	lm_labels_free(&store->resolver.labels);
	lm_arena_free(&store->arena);
	kfree(store->row);
	kfree(store->key);
	vfree(store);
}

static struct lm_bytes pack_key(struct lm_store *store, const struct lm_label_key *key)
{
	size_t count = lm_key_size(&key->labels) / sizeof(u32);

	return (struct lm_bytes){ store->packed_key,
				  lm_pack32(store->packed_key, (const u32 *)key, count) };
}

static const struct lm_label_key *unpack_key(struct lm_store *store, const struct lm_record *record)
{
	u8 *key = (u8 *)store->row + offsetof(struct lm_store_row, key);

	/* Everything after the last key that was here is still zero. */
	memset(key, 0, lm_key_size(&store->row->key.labels));
	lm_unpack32((u32 *)key, record->bytes, record->key_size);
	return &store->row->key;
}

/* @record may be NULL, for a row that has no figures yet. */
static void unpack_figures(struct lm_figures *figures, const struct lm_record *record)
{
	memset(figures, 0, sizeof(*figures));
	if (record)
		lm_unpack64((u64 *)figures, record->bytes + record->key_size, record->value_size);
}

struct lm_store_row *lm_store_unpack(struct lm_store *store, const struct lm_record *record)
{
	unpack_key(store, record);
	unpack_figures(&store->row->figures, record);
	return store->row;
}

static void merge_times(struct lockmon_times *to, const struct lockmon_times *from)
{
	if (from->count) {
		to->min = to->count ? min(to->min, from->min) : from->min;
		to->max = max(to->max, from->max);
	}
	to->count += from->count;
	to->total += from->total;
}

static void merge_tally(struct lm_tally *to, const struct lm_tally *from)
{
	if (from->wait.count && from->wait.max >= to->wait.max) {
		to->worst_began = from->worst_began;
		to->worst = from->worst;
	}
	merge_times(&to->wait, &from->wait);
	merge_times(&to->spin, &from->spin);
	merge_times(&to->sleep, &from->sleep);
	merge_times(&to->hold, &from->hold);
	to->failed += from->failed;
	to->sampled += from->sampled;
}

/* Adds @figures and @heat to the row for @key, for which there must be room. */
static struct lm_record *merge(struct lm_store *store, const struct lm_label_key *key,
			       const struct lm_figures *figures, u64 heat)
{
	struct lm_bytes packed = pack_key(store, key), value = { store->packed_figures };
	struct lm_record *record = lm_arena_find(&store->arena, packed);
	unsigned int i;

	if (record) {
		unpack_figures(&store->sum, record);
		merge_tally(&store->sum.tally, &figures->tally);
		for (i = 0; i < LOCKMON_BUCKETS; i++)
			store->sum.histogram[i] += figures->histogram[i];
		figures = &store->sum;
	}

	value.size = lm_pack64(store->packed_figures, (const u64 *)figures,
			       sizeof(*figures) / sizeof(u64));
	record = lm_arena_set(&store->arena, record, packed, value);
	record->detail = key->labels.detail;
	record->heat = min_t(u64, record->heat + heat, U32_MAX);
	return record;
}

static bool is_blocked(const struct lm_key *key)
{
	return LOCKMON_BLOCKED_TYPES & BIT(key->type);
}

static void note_detail_lost(struct lm_store *store, const struct lm_key *key, u64 time)
{
	if (!is_blocked(key))
		WRITE_ONCE(store->detail_lost, store->detail_lost + time);
}

/* Labels get new numbers as they come and go, but their subjects depend only on their names. */
static u64 subject_of(struct lm_store *store, u32 id)
{
	const struct lm_label *label = lm_label_by_id(&store->resolver.labels, id);

	return label ? label->subject.value + label->subject.is_inner : 0;
}

/* Tests, or also sets, the two bits for the sum at @detail to which @key belongs. */
static bool was_merged(struct lm_store *store, const struct lm_key *key, enum lockmon_detail detail,
		       bool set)
{
	unsigned long *filter = store->merged[detail - LOCKMON_DETAIL_CGROUP];
	u64 hash = (subject_of(store, lm_key_lock_label(key)) << 8 | key->type) * GOLDEN_RATIO_64;
	u32 first, second;

	if (detail == LOCKMON_DETAIL_CGROUP)
		hash = (hash ^ subject_of(store, key->cgroup)) * GOLDEN_RATIO_64;
	first = hash >> (64 - LM_MERGED_BITS);
	second = (hash >> (64 - 2 * LM_MERGED_BITS)) % BIT(LM_MERGED_BITS);
	if (set) {
		__set_bit(first, filter);
		__set_bit(second, filter);
	}
	return test_bit(first, filter) && test_bit(second, filter);
}

static struct lm_label *cgroup_of(struct lm_store *store, const struct lm_key *key)
{
	return lm_label_by_id(&store->resolver.labels, key->cgroup);
}

void lm_store_retire(struct lm_store *store, struct lm_label_key *label_key)
{
	struct lm_key *key = &label_key->labels;

	/* Asking only for a cgroup that has lost a sum spares new ones, however full the filter is. */
	if (key->detail <= LOCKMON_DETAIL_CGROUP && (!key->cgroup || cgroup_of(store, key)->lost_a_sum) &&
	    was_merged(store, key, LOCKMON_DETAIL_CGROUP, false))
		lm_key_coarsen(key, key, LOCKMON_DETAIL_LOCK);
	if (key->detail <= LOCKMON_DETAIL_LOCK && was_merged(store, key, LOCKMON_DETAIL_LOCK, false))
		lm_key_coarsen(key, key, LOCKMON_DETAIL_TYPE);
}

static bool cgroup_is_gone(struct lm_store *store, const struct lm_key *key)
{
	return key->cgroup && !lm_resolver_cgroup_exists(&store->resolver, key->cgroup);
}

/* Merges @record into the next coarser row. */
static void coarsen(struct lm_store *store, struct lm_record *record)
{
	struct lm_store_row *row = lm_store_unpack(store, record);
	enum lockmon_detail detail = record->detail + 1;
	const struct lm_key *key = &row->key.labels;
	struct lm_label_key coarse;

	if (record->detail == LOCKMON_DETAIL_FULL) {
		note_detail_lost(store, key, (u64)record->heat << HEAT_SHIFT);
	} else if (!cgroup_is_gone(store, key)) {
		/* Removed cgroups are left out, since containers come and go without end. */
		was_merged(store, key, record->detail, true);
		if (key->cgroup)
			cgroup_of(store, key)->lost_a_sum = true;
	}

	if (detail == LOCKMON_DETAIL_CGROUP && !(store->dims & LOCKMON_DIM_CGROUP))
		detail++;
	lm_key_coarsen(&coarse.labels, key, detail);
	lm_arena_remove(&store->arena, record);
	/* Finer rows may belong under it now, so do not pick it in this pass. */
	merge(store, &coarse, &row->figures, record->heat)->has_children = true;
}

static void mark_parents(struct lm_store *store)
{
	struct lm_record *record, *parent;
	enum lockmon_detail detail;
	struct lm_label_key coarse;

	lm_for_each_record(record, &store->arena)
		record->has_children = record->detail == LOCKMON_DETAIL_TYPE;

	lm_for_each_record(record, &store->arena) {
		const struct lm_label_key *key = unpack_key(store, record);

		for (detail = record->detail + 1; detail < LOCKMON_DETAIL_TYPE; detail++) {
			lm_key_coarsen(&coarse.labels, &key->labels, detail);
			parent = lm_arena_find(&store->arena, pack_key(store, &coarse));
			if (parent)
				parent->has_children = true;
		}
	}
}

static bool is_candidate(const struct lm_record *record, bool coarse)
{
	if (coarse)
		return record->detail != LOCKMON_DETAIL_FULL && !record->has_children;
	return record->detail == LOCKMON_DETAIL_FULL;
}

/* Rows of a low rank are merged first. Among coarse rows, those of removed cgroups are lowest. */
static unsigned int rank_of(struct lm_store *store, const struct lm_record *record)
{
	unsigned int rank = lockmon_bucket((u64)record->heat << HEAT_SHIFT);

	if (record->detail == LOCKMON_DETAIL_FULL)
		return rank;
	return rank / 2 +
	       (cgroup_is_gone(store, &unpack_key(store, record)->labels) ? 0 : LOCKMON_BUCKETS / 2);
}

static bool has_room_for_record(const struct lm_arena *arena, size_t limit)
{
	return arena->end + MAX_RECORD_SIZE <= limit;
}

/*
 * Coarsens the coldest of the @coarse rows, or of the others, up to an eighth of the
 * store. Returns false if there were none to coarsen.
 */
static bool coarsen_coldest(struct lm_store *store, bool coarse)
{
	unsigned int counts[LOCKMON_BUCKETS] = {}, edge, rank, done = 0;
	unsigned int quota = DIV_ROUND_UP(store->arena.count, 8);
	struct lm_record *record;

	if (coarse)
		mark_parents(store);
	lm_for_each_record(record, &store->arena)
		if (is_candidate(record, coarse))
			counts[rank_of(store, record)]++;
	for (edge = 0; edge < LOCKMON_BUCKETS - 1 && counts[edge] < quota; edge++)
		quota -= counts[edge];

	lm_for_each_record(record, &store->arena) {
		if (!has_room_for_record(&store->arena, store->arena.size))
			break;
		rank = is_candidate(record, coarse) ? rank_of(store, record) : LOCKMON_BUCKETS;
		if (rank > edge || (rank == edge && !quota))
			continue;
		quota -= rank == edge;
		coarsen(store, record);
		done++;
	}
	lm_arena_compact(&store->arena);
	return done;
}

/* Coarse rows may be half of all rows. Returns false once only rows for types are left. */
static bool reduce_detail(struct lm_store *store)
{
	unsigned int nr_coarse = 0;
	struct lm_record *record;
	bool coarse;

	lm_for_each_record(record, &store->arena)
		nr_coarse += record->detail != LOCKMON_DETAIL_FULL;
	coarse = nr_coarse > store->arena.count / 2;
	return coarsen_coldest(store, coarse) || coarsen_coldest(store, !coarse);
}

/* If @may_remember, a cgroup that has lost a sum keeps its label for as long as it exists. */
static void sweep_labels(struct lm_store *store, bool may_remember)
{
	struct lm_labels *labels = &store->resolver.labels;
	struct lm_record *record;
	struct lm_label *label;
	int id;

	lm_for_each_record(record, &store->arena)
		lm_mark_labels_used(labels, unpack_key(store, record));
	idr_for_each_entry(&labels->by_id, label, id) {
		if (may_remember && label->lost_a_sum && lm_resolver_cgroup_exists(&store->resolver, id))
			label->used = true;
		cond_resched();
	}
	lm_labels_sweep(labels);
}

/* This frees many rows or labels at once, so that its passes over the store are rare. */
static void make_room(struct lm_store *store)
{
	const struct lm_labels *labels = &store->resolver.labels;
	const struct lm_store_limits *limits = &store->limits;
	struct lm_arena *arena = &store->arena;

	/* The last sixteenth is for the rows that merging writes. */
	if (!has_room_for_record(arena, arena->size / 16 * 15)) {
		lm_arena_compact(arena);
		while (!has_room_for_record(arena, arena->size / 8 * 7) && reduce_detail(store))
			;
	}
	if (arena->count == limits->rows)
		while (arena->count > limits->rows - limits->rows / 16 && reduce_detail(store))
			;
	if (labels->size <= limits->label_bytes)
		return;

	sweep_labels(store, true);
	if (labels->size > limits->label_bytes / 8 * 7)
		do
			sweep_labels(store, false);
		while (labels->size > limits->label_bytes / 8 * 7 && reduce_detail(store));
}

void lm_store_add(struct lm_store *store, const struct lm_table_row *from)
{
	u64 time = from->tally.wait.total + from->tally.sampled;
	struct lm_figures *figures = &store->row->figures;
	const struct lm_key *key = &store->key->labels;
	unsigned int i;

	make_room(store);
	if (!lm_resolve(&store->resolver, store->key, &from->key))
		return;

	if (key->detail != LOCKMON_DETAIL_FULL || (from->key.cgroup && !key->cgroup))
		note_detail_lost(store, key, time);
	figures->tally = from->tally;
	for (i = 0; i < LOCKMON_BUCKETS; i++)
		figures->histogram[i] = from->histogram[i];
	merge(store, store->key, figures,
	      DIV_ROUND_UP(time >> (is_blocked(key) ? BLOCKED_SHIFT : 0), BIT(HEAT_SHIFT)));
}

void lm_store_maintain(struct lm_store *store)
{
	struct lm_record *record;

	/* Reading the waits in progress creates labels that no row uses. */
	make_room(store);
	if (time_before(jiffies, store->next_cooling))
		return;

	store->next_cooling = jiffies + COOLING_PERIOD;
	lm_for_each_record(record, &store->arena)
		record->heat -= DIV_ROUND_UP((u64)record->heat, COOLING_SHARE);
}
