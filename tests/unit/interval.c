// SPDX-License-Identifier: GPL-2.0
/* Intervals add up, whatever the store does to its rows between reads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "model/interval.h"

#include <cmocka.h>

#define DIMS	(BIT(DIM_LOCK) | BIT(DIM_TYPE) | BIT(DIM_CGROUP) | BIT(DIM_CPU) | BIT(DIM_HOLDER))
#define LOCKS	3
#define WAITS	120
#define READS	12
#define TICK	1000

/* A wait, and the key that the store has it under once it is over. */
struct wait {
	uint64_t began;
	uint64_t ended;
	struct row_key key;
};

static const char *lock_name(unsigned int lock)
{
	return intern((const char []){ (char)('a' + lock), '\0' });
}

static void add_wait(struct snapshot *snapshot, struct row_key key, uint64_t ns, bool finished)
{
	struct lockmon_times times = { 1, ns, ns, ns };
	struct row row = { .key = key };
	uint64_t one = 1;

	if (finished) {
		row.tally.finished[PART_WHOLE] = times;
		row.tally.histogram = (struct histogram){ UINT64_C(1) << lockmon_bucket(ns), &one };
	} else {
		row.tally.in_progress[PART_WHOLE] = times;
	}
	snapshot_add(snapshot, &row);
}

/* What a read at @now gives, less the waits that ended by @drained. */
static struct snapshot read_at(const struct wait *waits, size_t count, uint64_t now,
			       uint64_t drained)
{
	struct snapshot snapshot = { .dims = DIMS, .duration = now };

	for (const struct wait *wait = waits; wait < waits + count; wait++) {
		struct row_key key = wait->key;

		if (wait->began >= now || wait->ended <= drained)
			continue;
		if (wait->ended > now) {
			key.detail = LOCKMON_DETAIL_FULL;
			key.holder.id = (uint32_t)now;
		}
		add_wait(&snapshot, key, MIN(wait->ended, now) - wait->began, wait->ended <= now);
	}
	return snapshot;
}

/* Of one lock, or with NULL of all. Checks that each row agrees with its histogram. */
static struct tally sum_of(const struct snapshot *snapshot, const char *lock)
{
	struct tally sum = {};

	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];
		uint64_t count = 0;

		for (unsigned int bucket = 0; bucket < LOCKMON_BUCKETS; bucket++)
			count += histogram_count(&row->tally.histogram, bucket);
		assert_int_equal(count, row->tally.finished[PART_WHOLE].count);
		if (!lock || row->key.lock == lock)
			tally_add(&sum, &row->tally);
	}
	return sum;
}

static void expect_interval(const struct snapshot *snapshot, const struct wait *waits,
			    const char *lock, uint64_t from, uint64_t to)
{
	struct tally sum = sum_of(snapshot, lock);
	uint64_t count = 0, total = 0;

	for (const struct wait *wait = waits; wait < waits + WAITS; wait++) {
		if ((lock && wait->key.lock != lock) || wait->began >= to || wait->ended <= from)
			continue;
		count += wait->began >= from;
		total += MIN(wait->ended, to) - MAX(wait->began, from);
	}
	assert_int_equal(tally_count(&sum), count);
	assert_int_equal(tally_total(&sum), total);
	assert_int_equal(snapshot->duration, to - from);
	tally_release(&sum);
}

static unsigned int below(unsigned int *seed, unsigned int limit)
{
	return (unsigned int)rand_r(seed) % limit;
}

static void make_waits(struct wait *waits, unsigned int *seed, unsigned int coarsest)
{
	for (struct wait *wait = waits; wait < waits + WAITS; wait++) {
		wait->began = below(seed, READS * TICK);
		wait->ended = wait->began + 1 + below(seed, below(seed, 4) ? TICK / 4 : 4 * TICK);
		wait->key = (struct row_key){
			.lock = lock_name(below(seed, LOCKS)),
			.cgroup = lock_name(below(seed, 2)),
			.holder = { intern("holder"), below(seed, 2), LOCKMON_ACTOR_TASK },
			.cpu = below(seed, 3),
			.type = (uint16_t)below(seed, 2),
			.detail = (uint16_t)(below(seed, 5) ? 0 : below(seed, coarsest + 1)),
		};
	}
}

/* Merges all that one CPU has finished into a coarser row. */
static void merge_rows(struct wait *waits, unsigned int *seed, unsigned int coarsest, uint64_t now)
{
	unsigned int cpu = below(seed, 4), detail = below(seed, coarsest + 1);

	for (struct wait *wait = waits; wait < waits + WAITS; wait++)
		if (wait->ended <= now && wait->key.cpu == cpu)
			wait->key.detail = (uint16_t)MAX(wait->key.detail, detail);
}

static void every_interval_is_exact(void **state)
{
	for (unsigned int round = 0; round < 200; round++) {
		unsigned int coarsest = round & 1 ? LOCKMON_DETAIL_TYPE : LOCKMON_DETAIL_LOCK;
		bool cumulative = round & 2;
		struct interval interval = {};
		struct wait waits[WAITS];
		unsigned int seed = round;

		make_waits(waits, &seed, coarsest);
		for (uint64_t now = TICK; now <= READS * TICK; now += TICK) {
			struct snapshot snapshot;

			merge_rows(waits, &seed, coarsest, now);
			snapshot = read_at(waits, WAITS, now, cumulative ? 0 : now - TICK);
			interval_cut(&interval, &snapshot, cumulative);
			expect_interval(&snapshot, waits, NULL, now - TICK, now);
			for (unsigned int lock = 0; coarsest == LOCKMON_DETAIL_LOCK && lock < LOCKS; lock++)
				expect_interval(&snapshot, waits, lock_name(lock), now - TICK, now);
			snapshot_release(&snapshot);
		}
		interval_release(&interval);
	}
}

static void old_extremes_do_not_linger(void **state)
{
	const struct wait waits[] = { { .ended = 900 }, { .began = 1100, .ended = 1200 } };
	struct interval interval = {};

	for (uint64_t now = TICK; now <= 3 * TICK; now += TICK) {
		struct snapshot snapshot = read_at(waits, ARRAY_SIZE(waits), now, 0);

		snapshot.dims &= ~BIT(DIM_HOLDER);
		interval_cut(&interval, &snapshot, true);
		assert_int_equal(snapshot.table.count, now < 3 * TICK);
		if (snapshot.table.count)
			assert_int_equal(tally_max(&snapshot.table.rows[0]->tally),
					 now == TICK ? 900 : 100);
		snapshot_release(&snapshot);
	}
	interval_release(&interval);
}

static void a_late_name_takes_over_its_wait(void **state)
{
	struct snapshot first = { .dims = DIMS }, second = first;
	struct interval interval = {};

	add_wait(&first, (struct row_key){ .cpu = 1 }, 400, false);
	add_wait(&second, (struct row_key){ .lock = lock_name(0) }, 900, true);
	add_wait(&second, (struct row_key){ .lock = lock_name(1), .cpu = 1 }, 500, true);
	interval_cut(&interval, &first, false);
	interval_cut(&interval, &second, false);
	assert_int_equal(tally_total(&second.table.rows[0]->tally), 900);
	assert_int_equal(tally_total(&second.table.rows[1]->tally), 100);
	assert_int_equal(tally_count(&second.table.rows[1]->tally), 0);
	snapshot_release(&first);
	snapshot_release(&second);
	interval_release(&interval);
}

static void a_wait_may_miss_one_read(void **state)
{
	struct snapshot reads[3] = {};
	struct interval interval = {};

	add_wait(&reads[0], (struct row_key){}, 400, false);
	add_wait(&reads[2], (struct row_key){}, 900, true);
	for (size_t i = 0; i < ARRAY_SIZE(reads); i++)
		interval_cut(&interval, &reads[i], true);
	assert_int_equal(tally_count(&reads[2].table.rows[0]->tally), 0);
	assert_int_equal(tally_total(&reads[2].table.rows[0]->tally), 500);
	for (size_t i = 0; i < ARRAY_SIZE(reads); i++)
		snapshot_release(&reads[i]);
	interval_release(&interval);
}

static void a_minimum_wait_does_not_count_a_long_one_again(void **state)
{
	struct interval interval = {};
	uint64_t count = 0;

	for (uint64_t read = 1; read <= READS; read++) {
		struct snapshot snapshot = {};
		struct tally longer = {};

		add_wait(&snapshot, (struct row_key){}, read * TICK, false);
		add_wait(&snapshot, (struct row_key){}, 100, true);
		interval_cut(&interval, &snapshot, false);
		tally_longer(&longer, &snapshot.table.rows[0]->tally, TICK / 2);
		count += tally_count(&longer);
		tally_release(&longer);
		snapshot_release(&snapshot);
	}
	assert_int_equal(count, 1);
	interval_release(&interval);
}

/* As for -I --min-wait on a named capture. Some waits pass the minimum only after a read. */
static void a_minimum_wait_counts_each_long_one_once(void **state)
{
	const uint64_t min_wait = lockmon_bucket_floor(lockmon_bucket(2 * TICK));
	const struct wait waits[] = {
		{ 900, 5500, {} }, { 901, 5500, {} }, { 902, 5500, {} },
		/* This is young at a read, in a row with those three. */
		{ 3900, 4100, {} },
		{ 6900, 8950, {} }, { 9100, 10200, {} }, { 10900, 20000, {} },
	};
	struct interval interval = { .min_wait = min_wait };
	struct amount sum = {};

	for (uint64_t now = TICK; now <= 14 * TICK; now += TICK) {
		struct snapshot snapshot = read_at(waits, ARRAY_SIZE(waits), now, 0);

		interval_cut(&interval, &snapshot, true);
		for (size_t i = 0; i < snapshot.table.count; i++)
			amount_add(&sum, &snapshot.table.rows[i]->tally);
		assert_false(snapshot.estimated);
		snapshot_release(&snapshot);
	}
	assert_int_equal(sum.count, 5);
	assert_int_equal(sum.total, 4600 + 4599 + 4598 + 2050 + 3100);
	interval_release(&interval);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_interval_is_exact),
		cmocka_unit_test(old_extremes_do_not_linger),
		cmocka_unit_test(a_late_name_takes_over_its_wait),
		cmocka_unit_test(a_wait_may_miss_one_read),
		cmocka_unit_test(a_minimum_wait_does_not_count_a_long_one_again),
		cmocka_unit_test(a_minimum_wait_counts_each_long_one_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
