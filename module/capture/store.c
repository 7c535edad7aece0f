// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>

#include "capture/store.h"
#include "probe/dim_table.h"
#include "util/memory.h"

/* Labels may take a fixed amount of memory, and some more for each row. */
#define LABEL_BASE_BYTES	SZ_256K
#define LABEL_ROW_BYTES		96

/* Heat loses a sixteenth each minute, and so halves in about eleven. */
#define COOLING_PERIOD		(60 * HZ)
#define COOLING_SHIFT		4

/* Blocked waits are far longer than lock waits, and at full weight would crowd those out. */
#define BLOCKED_SHIFT		8

static size_t stride_for(u32 dims, unsigned int depth)
{
	return offsetof(struct lm_store_row, key) + lm_key_max_size(dims, depth);
}

size_t lm_store_row_cost(u32 dims, unsigned int depth)
{
	return stride_for(dims, depth) + 2 * sizeof(struct hlist_head) + LABEL_ROW_BYTES;
}

size_t lm_store_base_cost(void)
{
	/* The extra is for rounding up to pages, and for one key's labels beyond the limit. */
	return sizeof(struct lm_store) + LABEL_BASE_BYTES + SZ_64K;
}

struct lm_store *lm_store_alloc(u32 dims, unsigned int depth, unsigned int max_rows, u32 types,
				bool cgroup_v1)
{
	struct lm_store *store = lm_alloc_large(sizeof(*store));

	if (!store)
		return NULL;
	lm_resolver_init(&store->resolver, dims & LOCKMON_DIM_STACK ? depth : 0,
			 lm_dims_words(dims), types, cgroup_v1);
	store->dims = dims;
	store->max_rows = max_rows;
	store->stride = stride_for(dims, depth);
	store->bucket_mask = roundup_pow_of_two(max_rows) - 1;
	store->next_cooling = jiffies + COOLING_PERIOD;
	/* Rows are cleared as they are taken, so that a short capture starts quickly. */
	store->rows = lm_vmalloc(max_rows * store->stride, LM_GFP);
	store->buckets = lm_alloc_large((store->bucket_mask + 1) * sizeof(*store->buckets));
	store->key = kmalloc(lm_key_max_size(LOCKMON_DIM_ALL, depth), LM_GFP);
	if (!store->rows || !store->buckets || !store->key) {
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
	kfree(store->key);
	vfree(store->buckets);
	vfree(store->rows);
	vfree(store);
}

struct lm_store_row *lm_store_next(const struct lm_store *store, struct lm_store_row *row)
{
	u8 *end = store->rows + store->rows_touched * store->stride;
	u8 *next = row ? (u8 *)row + store->stride : store->rows;

	cond_resched();
	for (; next < end; next += store->stride)
		if (((struct lm_store_row *)next)->in_use)
			return (struct lm_store_row *)next;
	return NULL;
}

static struct hlist_head *bucket_of(const struct lm_store *store, const struct lm_label_key *key)
{
	return &store->buckets[lm_key_hash(&key->labels) & store->bucket_mask];
}

static struct lm_store_row *find(const struct lm_store *store, const struct lm_label_key *key)
{
	struct lm_store_row *row;

	hlist_for_each_entry(row, bucket_of(store, key), node)
		if (lm_key_equal(&key->labels, &row->key.labels))
			return row;
	return NULL;
}

static void link_row(struct lm_store *store, struct lm_store_row *row,
		     const struct lm_label_key *key)
{
	memcpy((u8 *)row + offsetof(struct lm_store_row, key), key, lm_key_size(&key->labels));
	hlist_add_head(&row->node, bucket_of(store, key));
}

/* The caller has made sure that there is room for a row. */
static struct lm_store_row *create(struct lm_store *store, const struct lm_label_key *key)
{
	struct lm_store_row *row = hlist_entry_safe(store->free_rows.first, typeof(*row), node);

	if (row)
		hlist_del(&row->node);
	else
		row = (struct lm_store_row *)(store->rows + store->rows_touched++ * store->stride);
	memset(row, 0, sizeof(*row));
	row->in_use = true;
	link_row(store, row, key);
	store->nr_rows++;
	return row;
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

/* Merges @row into the next coarser row, or turns it into that row if there is none. */
static void coarsen(struct lm_store *store, struct lm_store_row *row)
{
	enum lockmon_detail detail = row->key.labels.detail + 1;
	struct lm_store_row *parent;
	struct lm_label_key key;
	unsigned int i;

	if (detail == LOCKMON_DETAIL_CGROUP && !(store->dims & LOCKMON_DIM_CGROUP))
		detail++;
	lm_key_coarsen(&key.labels, &row->key.labels, detail);
	hlist_del(&row->node);
	parent = find(store, &key);
	if (!parent) {
		/* Finer rows may belong under it now, so do not pick it again in this pass. */
		row->has_children = true;
		link_row(store, row, &key);
		return;
	}
	merge_tally(&parent->tally, &row->tally);
	for (i = 0; i < LOCKMON_BUCKETS; i++)
		parent->histogram[i] += row->histogram[i];
	parent->heat += row->heat;
	row->in_use = false;
	hlist_add_head(&row->node, &store->free_rows);
	store->nr_rows--;
}

static void mark_parents(struct lm_store *store)
{
	struct lm_store_row *row, *parent;
	enum lockmon_detail detail;
	struct lm_label_key key;

	lm_for_each_store_row(row, store)
		row->has_children = row->key.labels.detail == LOCKMON_DETAIL_TYPE;
	lm_for_each_store_row(row, store) {
		for (detail = row->key.labels.detail + 1; detail < LOCKMON_DETAIL_TYPE; detail++) {
			lm_key_coarsen(&key.labels, &row->key.labels, detail);
			parent = find(store, &key);
			if (parent)
				parent->has_children = true;
		}
	}
}

static bool is_candidate(const struct lm_store_row *row, bool coarse)
{
	if (coarse)
		return row->key.labels.detail != LOCKMON_DETAIL_FULL && !row->has_children;
	return row->key.labels.detail == LOCKMON_DETAIL_FULL;
}

/*
 * Coarsens the coldest of the @coarse rows, or of the others, up to an eighth of the
 * store. Returns false if there were none to coarsen.
 */
static bool coarsen_coldest(struct lm_store *store, bool coarse)
{
	unsigned int counts[LOCKMON_BUCKETS] = {}, quota = store->max_rows / 8, edge, done = 0;
	struct lm_store_row *row;

	if (coarse)
		mark_parents(store);
	lm_for_each_store_row(row, store)
		counts[lockmon_bucket(row->heat)] += is_candidate(row, coarse);
	for (edge = 0; edge < LOCKMON_BUCKETS - 1 && counts[edge] < quota; edge++)
		quota -= counts[edge];

	lm_for_each_store_row(row, store) {
		unsigned int bucket = lockmon_bucket(row->heat);

		if (!is_candidate(row, coarse) || bucket > edge || (bucket == edge && !quota))
			continue;
		quota -= bucket == edge;
		coarsen(store, row);
		done++;
	}
	return done;
}

/* Coarse rows may fill half of the store. Returns false once only rows for types are left. */
static bool reduce_detail(struct lm_store *store)
{
	unsigned int nr_coarse = 0;
	struct lm_store_row *row;
	bool coarse;

	lm_for_each_store_row(row, store)
		nr_coarse += row->key.labels.detail != LOCKMON_DETAIL_FULL;
	coarse = nr_coarse > store->nr_rows / 2;
	return coarsen_coldest(store, coarse) || coarsen_coldest(store, !coarse);
}

static void sweep_labels(struct lm_store *store)
{
	struct lm_store_row *row;

	lm_for_each_store_row(row, store)
		lm_mark_labels_used(&store->resolver.labels, &row->key);
	lm_labels_sweep(&store->resolver.labels);
}

/* This frees many rows or labels at once, so that its passes over the store are rare. */
static void make_room(struct lm_store *store)
{
	size_t label_bytes = LABEL_BASE_BYTES + store->max_rows * LABEL_ROW_BYTES;
	const struct lm_labels *labels = &store->resolver.labels;

	if (store->nr_rows == store->max_rows)
		while (store->nr_rows > store->max_rows - store->max_rows / 16 &&
		       reduce_detail(store))
			;
	if (labels->size > label_bytes)
		do
			sweep_labels(store);
		while (labels->size > label_bytes - label_bytes / 8 && reduce_detail(store));
}

void lm_store_add(struct lm_store *store, const struct lm_table_row *from)
{
	struct lm_store_row *row;
	unsigned int i;

	make_room(store);
	if (!lm_resolve(&store->resolver, store->key, &from->key))
		return;
	row = find(store, store->key) ?: create(store, store->key);
	merge_tally(&row->tally, &from->tally);
	for (i = 0; i < LOCKMON_BUCKETS; i++)
		row->histogram[i] += from->histogram[i];
	row->heat += (from->tally.wait.total + from->tally.sampled) >>
		     (LOCKMON_BLOCKED_TYPES & BIT(row->key.labels.type) ? BLOCKED_SHIFT : 0);
}

void lm_store_maintain(struct lm_store *store)
{
	struct lm_store_row *row;

	/* Reading the waits in progress creates labels that no row uses. */
	make_room(store);
	if (time_before(jiffies, store->next_cooling))
		return;
	store->next_cooling = jiffies + COOLING_PERIOD;
	lm_for_each_store_row(row, store)
		row->heat -= row->heat >> COOLING_SHIFT;
}

void lm_store_clear(struct lm_store *store)
{
	struct lm_store_row *row;

	lm_for_each_store_row(row, store)
		hlist_del(&row->node);
	INIT_HLIST_HEAD(&store->free_rows);
	store->rows_touched = 0;
	store->nr_rows = 0;
}
