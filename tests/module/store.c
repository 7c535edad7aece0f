// SPDX-License-Identifier: GPL-2.0
/* The store: when it is full it loses detail, coldest first, but never a wait. */
#include "../unit/unit.h"
#include "capture/store.h"
#include "keys.h"
#include "util/locktype.h"

#define DIMS	(LOCKMON_DIM_LOCK | LOCKMON_DIM_STACK | LOCKMON_DIM_CGROUP)
#define ROWS	64
#define MINUTE	(60 * HZ)

/* Added to a lock's or cgroup's number, this gives another with the same name. */
#define NAMESAKE BIT(32)

static struct lm_store *store;

/* The record of the row that was last looked at. */
static struct lm_record *record;

#define for_each_row(row) \
	for (record = NULL; ((row) = next_row());)

static struct lm_store_row *next_row(void)
{
	record = lm_arena_next(&store->arena, record);
	return record ? lm_store_unpack(store, record) : NULL;
}

static void make_store(u32 dims, unsigned int rows, u32 types)
{
	store = lm_store_alloc(dims, DEPTH, lm_store_limits_for_rows(dims, DEPTH, rows), types);
}

static int free_store(void **state)
{
	allocations_left = -1;
	lm_store_free(store);
	store = NULL;
	return 0;
}

static void add_row(union row_buffer *buffer, u64 time)
{
	buffer->row.tally.wait = (struct lockmon_times){ 1, time, time, time };
	buffer->row.tally.worst.id = time;
	buffer->row.tally.failed = time % 2;
	lm_table_row_add_to_histogram(&buffer->row, time);
	lm_store_add(store, &buffer->row);
	assert_true(store->arena.count <= store->limits.rows);
}

static void add(u64 lock, u64 cgroup, u32 path, u64 time)
{
	union row_buffer buffer;

	make_key(&buffer, lock, cgroup, path, DEPTH);
	add_row(&buffer, time);
}

/* The number that the label @id names (see stand-ins/naming.c), or 0 for no label. */
static u32 named(u32 id)
{
	const struct lm_label *label = lm_label_by_id(&store->resolver.labels, id);

	if (!id)
		return 0;
	assert_non_null(label);
	return strtoul(label->text, NULL, 10);
}

static struct lm_store_row *row_of(u32 lock, enum lockmon_detail detail)
{
	struct lm_store_row *row;

	for_each_row(row)
		if (row->key.labels.detail == detail &&
		    named(lm_key_lock_label(&row->key.labels)) == lock)
			break;
	return row;
}

static u64 total_count(void)
{
	struct lm_store_row *row;
	u64 count = 0;

	for_each_row(row)
		count += row->figures.tally.wait.count;
	return count;
}

static void rows_with_the_same_names_are_merged(void **state)
{
	const struct lockmon_times expected = { 3, 1101, 100, 701 };
	const struct lm_store_row *row;

	make_store(DIMS, ROWS, LM_ALL_TYPES);
	add(1, 2, 3, 300);
	add(1 + NAMESAKE, 2, 3, 701);
	add(1, 2 + NAMESAKE, 3, 100);
	assert_int_equal(store->arena.count, 1);
	row = row_of(1, LOCKMON_DETAIL_FULL);
	assert_memory_equal(&row->figures.tally.wait, &expected, sizeof(expected));
	assert_int_equal(row->figures.tally.worst.id, 701);
	assert_int_equal(row->figures.tally.failed, 1);
	assert_int_equal(row->figures.histogram[lockmon_bucket(300)], 1);
	/* Each addition is rounded up to 256 ns. */
	assert_int_equal(record->heat, 2 + 3 + 1);
}

static void a_row_without_finished_waits_leaves_the_minimum_alone(void **state)
{
	union row_buffer buffer;

	make_store(DIMS, ROWS, LM_ALL_TYPES);
	add(1, 1, 1, 300);
	/* A holder's share of a wait that another row counts. */
	make_key(&buffer, 1, 1, 1, DEPTH);
	buffer.row.tally.wait.total = 50;
	lm_store_add(store, &buffer.row);
	assert_int_equal(row_of(1, LOCKMON_DETAIL_FULL)->figures.tally.wait.min, 300);
	assert_int_equal(row_of(1, LOCKMON_DETAIL_FULL)->figures.tally.wait.total, 350);
}

/* Fills the store with stacks of one lock, of which every eighth is cold, and adds one. */
static void check_coldest_merge_into(u32 dims, enum lockmon_detail detail)
{
	const struct lm_store_row *coarse;

	make_store(dims, ROWS, LM_ALL_TYPES);
	for (u32 path = 1; path <= ROWS; path++)
		add(1, 7, path, path % 8 ? 100000 : 100);
	assert_null(row_of(1, detail));
	add(2, 7, 1, 100);
	coarse = row_of(1, detail);
	assert_non_null(coarse);
	assert_int_equal(coarse->figures.tally.wait.count, ROWS / 8);
	assert_int_equal(coarse->figures.tally.wait.max, 100);
	assert_int_equal(record->heat, ROWS / 8);
	assert_int_equal(store->detail_lost, ROWS / 8 * 256);
	assert_int_equal(named(coarse->key.labels.cgroup), detail == LOCKMON_DETAIL_CGROUP ? 7 : 0);
	assert_non_null(row_of(2, LOCKMON_DETAIL_FULL));
}

static void the_coldest_eighth_lose_their_stacks_first(void **state)
{
	check_coldest_merge_into(DIMS, LOCKMON_DETAIL_CGROUP);
}

static void without_cgroups_they_merge_by_lock(void **state)
{
	check_coldest_merge_into(DIMS & ~LOCKMON_DIM_CGROUP, LOCKMON_DETAIL_LOCK);
}

static void a_hot_row_outlasts_any_number_of_cold_ones(void **state)
{
	make_store(DIMS, ROWS, LM_ALL_TYPES);
	add(1, 1, 1, NSEC_PER_SEC);
	for (u32 lock = 2; lock <= 5000; lock++)
		add(lock, 1, 1, 100);
	assert_non_null(row_of(1, LOCKMON_DETAIL_FULL));
	assert_non_null(row_of(0, LOCKMON_DETAIL_TYPE));
	assert_int_equal(total_count(), 5000);
}

static void heat_halves_in_eleven_minutes(void **state)
{
	const struct lm_store_row *row;

	/* The kernel's tick count wraps too. */
	jiffies = -5 * MINUTE;
	make_store(DIMS, ROWS, LM_ALL_TYPES);
	add(1, 1, 1, 256000000);
	row = row_of(1, LOCKMON_DETAIL_FULL);
	for (unsigned int second = 1; second <= 11 * 60; second++) {
		jiffies += HZ;
		lm_store_maintain(store);
		assert_int_equal(record->heat == 1000000, second < 60);
		assert_int_equal(record->heat < 500000, second == 11 * 60);
	}
	assert_int_equal(row->figures.tally.wait.total, 256000000);
}

#define LOCKS	100
#define CGROUPS	4

/* Wait time by lock and cgroup. Cgroup 0 stands for all of the lock's together. */
struct sums {
	u64 time[LOCKS + 1][CGROUPS + 1];
};

static void add_to(struct sums *sums, u32 lock, u32 cgroup, u64 time)
{
	sums->time[lock][0] += time;
	if (cgroup)
		sums->time[lock][cgroup] += time;
}

/*
 * Each sum in the store must be @expected, or have gone altogether. One that has
 * gone starts again from nothing. Returns how many have gone.
 */
static unsigned int check_sums(struct sums *expected)
{
	struct lm_store_row *row;
	struct sums found = {};
	unsigned int gone = 0;

	for_each_row(row)
		add_to(&found, named(lm_key_lock_label(&row->key.labels)),
		       named(row->key.labels.cgroup), row->figures.tally.wait.total);
	for (u32 lock = 1; lock <= LOCKS; lock++) {
		for (u32 cgroup = 0; cgroup <= CGROUPS; cgroup++) {
			if (found.time[lock][cgroup])
				assert_int_equal(found.time[lock][cgroup], expected->time[lock][cgroup]);
			else
				gone += !!expected->time[lock][cgroup];
		}
	}
	*expected = found;
	return gone;
}

/* Metrics are counters, so a sum that fell without vanishing would be read as a reset. */
static void a_sum_by_lock_or_cgroup_is_whole_or_absent(void **state)
{
	struct sums expected = {};
	unsigned int gone = 0;

	make_store(DIMS, ROWS, LM_ALL_TYPES);
	for (unsigned int i = 0; i < 10000; i++) {
		u32 lock = 1 + pick(1 + pick(LOCKS)), cgroup = 1 + pick(CGROUPS);
		u64 time = 1 + pick(BIT(pick(24)));

		add(lock + pick(2) * NAMESAKE, cgroup + pick(2) * NAMESAKE, 1 + pick(50), time);
		add_to(&expected, lock, cgroup, time);
		/* Make room now, so that the next add() does not drop a sum and restart it. */
		jiffies += pick(HZ);
		lm_store_maintain(store);
		gone += check_sums(&expected);
	}
	assert_true(gone > 100);
}

static void sums_for_counters_never_fall(void **state)
{
	struct sums highest = {};
	struct lm_store_row *row;
	unsigned int shown = 0;

	make_store(DIMS, ROWS, LM_ALL_TYPES);
	for (unsigned int i = 0; i < 3000; i++) {
		struct sums found = {};

		add(1 + pick(1 + pick(LOCKS)), 1 + pick(CGROUPS), 1 + pick(50), 1 + pick(BIT(pick(24))));
		for_each_row(row) {
			memcpy(store->key, &row->key, lm_key_size(&row->key.labels));
			lm_store_retire(store, store->key);
			add_to(&found, named(lm_key_lock_label(&store->key->labels)),
			       named(store->key->labels.cgroup), row->figures.tally.wait.total);
		}
		for (u32 lock = 0; lock <= LOCKS; lock++) {
			for (u32 cgroup = 0; cgroup <= CGROUPS; cgroup++) {
				if (!found.time[lock][cgroup])
					continue;
				assert_true(found.time[lock][cgroup] >= highest.time[lock][cgroup]);
				highest.time[lock][cgroup] = found.time[lock][cgroup];
				shown += lock && cgroup;
			}
		}
	}
	assert_true(shown > 3000);
}

static void removed_cgroups_make_way_for_those_that_exist(void **state)
{
	struct lm_store_row *row;

	make_store(DIMS, ROWS, LM_ALL_TYPES);
	add(1, 7, 1, 100);
	for (u32 i = 0; i < 5000; i++)
		add(1, FIRST_REMOVED_CGROUP + i, 1, 1000000);

	row = row_of(1, LOCKMON_DETAIL_CGROUP);
	while (row && named(row->key.labels.cgroup) != 7)
		row = next_row();
	assert_non_null(row);
	memcpy(store->key, &row->key, lm_key_size(&row->key.labels));
	lm_store_retire(store, store->key);
	assert_int_equal(named(store->key->labels.cgroup), 7);
}

static void the_largest_default_store_keeps_stacks_for_2000_containers(void **state)
{
	store = lm_store_alloc(DIMS, DEPTH, lm_store_limits_for_memory(DIMS, 16, 64 * SZ_1M), LM_ALL_TYPES);
	for (u32 path = 0; path < 30; path++)
		for (u32 cgroup = 0; cgroup < 2000; cgroup++)
			add(1, FIRST_CONTAINER + cgroup, (cgroup % 12 * 30 + path) * DEPTH + 1, 100000);
	assert_int_equal(store->arena.count, 60000);
	assert_int_equal(store->detail_lost, 0);
}

/* Figures grow, so rows move, and the memory runs out before the limit on rows is reached. */
static void a_store_that_is_full_of_bytes_loses_no_wait(void **state)
{
	struct lm_store_limits limits = lm_store_limits_for_rows(DIMS, DEPTH, ROWS);

	limits.rows = LOCKMON_MAX_ROWS;
	store = lm_store_alloc(DIMS, DEPTH, limits, LM_ALL_TYPES);
	for (unsigned int i = 0; i < 50000; i++) {
		add(1 + pick(20), 1 + pick(10), 1 + pick(1 + pick(30)), 1 + pick(BIT(pick(31))));
		assert_true(store->arena.end <= store->arena.size);
	}
	assert_int_equal(total_count(), 50000);
	assert_non_null(row_of(1, LOCKMON_DETAIL_CGROUP));
}

static void a_sleep_without_a_stack_counts_only_if_every_type_is_wanted(void **state)
{
	union row_buffer buffer;
	struct lm_key *key;

	for (unsigned int all = 0; all < 2; all++) {
		lm_store_free(store);
		make_store(DIMS, ROWS, all ? LM_ALL_TYPES : LOCKMON_BLOCKED_TYPES);
		key = make_key(&buffer, 0, 0, 0, 0);
		key->type = LOCKMON_TYPE_BLOCKED_MISC;
		key->detail = LOCKMON_DETAIL_TYPE;
		add_row(&buffer, 100);
		assert_int_equal(store->arena.count, all);
	}
}

static void totals_by_type_stay_exact(void **state)
{
	struct {
		u64 count, total, failed, max, histogram[LOCKMON_BUCKETS];
	} expected[LOCKMON_TYPE_COUNT] = {}, found[LOCKMON_TYPE_COUNT] = {};
	union row_buffer buffer;
	struct lm_store_row *row;
	unsigned int rows = 0;

	make_store(DIMS, ROWS, LM_ALL_TYPES);
	for (unsigned int i = 0; i < 20000; i++) {
		unsigned int type = pick(LOCKMON_TYPE_COUNT);
		u64 time = 1 + pick(BIT(pick(31)));

		make_key(&buffer, 1 + pick(300), 1 + pick(9), 1 + pick(99), pick(DEPTH))->type = type;
		add_row(&buffer, time);
		expected[type].count++;
		expected[type].total += time;
		expected[type].failed += time % 2;
		expected[type].max = max(expected[type].max, time);
		expected[type].histogram[lockmon_bucket(time)]++;
	}
	for_each_row(row) {
		unsigned int type = row->key.labels.type;

		rows++;
		found[type].count += row->figures.tally.wait.count;
		found[type].total += row->figures.tally.wait.total;
		found[type].failed += row->figures.tally.failed;
		found[type].max = max(found[type].max, row->figures.tally.wait.max);
		for (unsigned int bucket = 0; bucket < LOCKMON_BUCKETS; bucket++)
			found[type].histogram[bucket] += row->figures.histogram[bucket];
		assert_int_equal(row->figures.tally.worst.id, row->figures.tally.wait.max);
	}
	assert_int_equal(rows, store->arena.count);
	assert_memory_equal(found, expected, sizeof(found));
}

/* Every name of the row follows from @n, and no other row has any of them. */
static void add_with_new_names(u32 n)
{
	union row_buffer buffer;
	struct lm_key *key = make_key(&buffer, n, n + 1, n * 16, DEPTH);
	struct lm_key_extra *extra = lm_key_extra_slot(key);

	extra->holder_depth = 1;
	extra->holder_frames[0].value = n * 16 + DEPTH;
	lm_key_end_extra(key);
	add_row(&buffer, 1 + pick(1000000));
}

static void check_names(const struct lm_key *key)
{
	u32 n = named(lm_key_lock_label(key));

	if (key->detail <= LOCKMON_DETAIL_CGROUP)
		assert_int_equal(named(key->cgroup), n + 1);
	if (key->detail != LOCKMON_DETAIL_FULL)
		return;
	for (unsigned int i = 0; i < DEPTH; i++)
		assert_int_equal(named(key->frames[i].value), n * 16 + i);
	assert_int_equal(named(lm_key_extra(key)->holder_frames[0].value), n * 16 + DEPTH);
}

/* With few rows, unused labels pile up. With many, rows must be merged to free labels. */
static void sweeping_bounds_the_labels_and_keeps_those_in_use(void **state)
{
	for (unsigned int rows = ROWS; rows <= 16 * ROWS; rows *= 16) {
		struct lm_store_row *row;

		make_store(LOCKMON_DIM_ALL, rows, LM_ALL_TYPES);
		for (u32 n = 1; n <= 3000; n++) {
			add_with_new_names(n);
			assert_true(sizeof(*store) + store->arena.size + store->resolver.labels.size <=
				    lm_store_size(store->limits));
			if (n % 20)
				continue;
			for_each_row(row)
				check_names(&row->key.labels);
		}
		assert_int_equal(total_count(), 3000);
		free_store(state);
	}
}

static void a_name_keeps_its_label_when_modules_come_and_go(void **state)
{
	make_store(DIMS, ROWS, LM_ALL_TYPES);
	add(1, 1, 1, 100);
	lm_resolver_expire(&store->resolver);
	add(1, 1, 1, 100);
	assert_int_equal(store->arena.count, 1);
}

static void a_cleared_store_starts_again(void **state)
{
	make_store(DIMS, ROWS, LM_ALL_TYPES);
	for (u32 round = 0; round < 3; round++) {
		for (u32 path = 1; path <= 3 * ROWS + round; path++)
			add(1, 1, path, 100);
		assert_int_equal(total_count(), 3 * ROWS + round);
		lm_arena_clear(&store->arena);
		assert_null(lm_arena_next(&store->arena, NULL));
	}
}

/* The leak checker watches the failed attempts. */
static void without_memory_names_are_lost_but_waits_are_not(void **state)
{
	for (long allowed = 0; !store; allowed++) {
		allocations_left = allowed;
		make_store(DIMS, ROWS, LM_ALL_TYPES);
	}
	add(1, 1, 1, 100);
	add(2, 2, 2, 100);
	assert_int_equal(row_of(0, LOCKMON_DETAIL_FULL)->figures.tally.wait.count, 2);
}

#define store_test(name) cmocka_unit_test_teardown(name, free_store)

int main(void)
{
	const struct CMUnitTest tests[] = {
		store_test(rows_with_the_same_names_are_merged),
		store_test(a_row_without_finished_waits_leaves_the_minimum_alone),
		store_test(the_coldest_eighth_lose_their_stacks_first),
		store_test(without_cgroups_they_merge_by_lock),
		store_test(a_hot_row_outlasts_any_number_of_cold_ones),
		store_test(heat_halves_in_eleven_minutes),
		store_test(a_sum_by_lock_or_cgroup_is_whole_or_absent),
		store_test(sums_for_counters_never_fall),
		store_test(removed_cgroups_make_way_for_those_that_exist),
		store_test(the_largest_default_store_keeps_stacks_for_2000_containers),
		store_test(a_store_that_is_full_of_bytes_loses_no_wait),
		store_test(a_sleep_without_a_stack_counts_only_if_every_type_is_wanted),
		store_test(totals_by_type_stay_exact),
		store_test(sweeping_bounds_the_labels_and_keeps_those_in_use),
		store_test(a_name_keeps_its_label_when_modules_come_and_go),
		store_test(a_cleared_store_starts_again),
		store_test(without_memory_names_are_lost_but_waits_are_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
