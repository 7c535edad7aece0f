// SPDX-License-Identifier: GPL-2.0
/* Random waits go into a snapshot; what comes out is checked against the waits themselves. */
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "model/view.h"
#include "snapshot/file.h"
#include "unit.h"

#define WAITS		600
#define ROUNDS		100
#define KEPT_DIMS	(DIMS_ALL & ~BIT(DIM_CALLER))

struct wait {
	struct row_key key;
	uint64_t ns;
};

static const char *pick_name(void)
{
	static const char *const names[] = { "a", "b\"\\", "\033\xff", "\\x1b", "caf\xc3\xa9" };

	return intern(names[pick(ARRAY_SIZE(names))]);
}

static const struct stack *pick_stack(bool user)
{
	const struct frame *frames[2];
	size_t depth = pick(ARRAY_SIZE(frames) + 1);

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		frames[i] = frame_intern(&(struct frame){
			.symbol = pick(4) ? pick_name() : intern("mutex_lock"),
			.offset = pick(2),
			.file = user ? intern("main.c") : NULL,
			.line = user,
			.user = user,
			.inlined = user && !i,
		});
	return stack_intern(frames, depth);
}

static struct actor pick_task(void)
{
	return (struct actor){ pick_name(), 1 + pick(3), LOCKMON_ACTOR_TASK, false };
}

static struct row_key pick_key(void)
{
	return (struct row_key){
		.lock = pick_name(), .cgroup = pick_name(), .address = UINT64_MAX - 1 - pick(3),
		.stack = pick_stack(false), .holder_stack = pick_stack(false),
		.user_stack = pick_stack(true),
		.task = pick_task(), .process = pick_task(), .holder = pick_task(),
		.cpu = pick(4), .type = (uint16_t)pick(LOCKMON_TYPE_COUNT),
		.detail = pick(10) ? LOCKMON_DETAIL_FULL : (uint16_t)pick(LOCKMON_DETAIL_TYPE + 1),
	};
}

static int by_length(const void *first, const void *second)
{
	const struct wait *a = first, *b = second;

	return (a->ns > b->ns) - (a->ns < b->ns);
}

/* Leaves @waits sorted, shortest first. */
static void invent(struct wait waits[WAITS], struct snapshot *snapshot)
{
	*snapshot = (struct snapshot){ .dims = KEPT_DIMS, .duration = NSEC_PER_SEC };
	for (size_t i = 0; i < WAITS; i++) {
		uint64_t ns = 64 + pick(1U << (4 + pick(26))), one = 1;
		struct row row = {
			.key = i && pick(8) ? waits[pick(i)].key : pick_key(),
			.tally.finished[PART_WHOLE] = { 1, ns, ns, ns },
			.tally.histogram = { UINT64_C(1) << lockmon_bucket(ns), &one },
			.tally.failed = pick(2),
			.tally.worst = { ns * NSEC_PER_USEC, pick_task(), NULL },
		};

		waits[i] = (struct wait){ row.key, ns };
		snapshot_add(snapshot, &row);
	}
	qsort(waits, WAITS, sizeof(*waits), by_length);
}

static struct view_spec pick_spec(void)
{
	struct view_spec spec = { .sort = pick(COLUMN_END), .by_name = pick(2) };

	for (size_t left = pick(5); left; left--)
		dim_list_add(&spec.by, pick(DIM_COUNT));
	return spec;
}

/* Of the waits of @min_wait or more, with a type in @types. */
static struct amount true_amount(const struct wait *waits, uint32_t types, uint64_t min_wait)
{
	struct amount amount = {};

	for (size_t i = 0; i < WAITS; i++) {
		if (types & BIT(waits[i].key.type) && waits[i].ns >= min_wait) {
			amount.count++;
			amount.total += waits[i].ns;
		}
	}
	return amount;
}

static void any_view_adds_up_and_is_sorted(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct filter filter = { .types = 1 + pick(BIT(LOCKMON_TYPE_COUNT) - 1) };
		struct view_spec spec = pick_spec();
		struct amount sum = {}, truth;
		uint64_t last = UINT64_MAX, value;
		struct snapshot snapshot;
		struct wait waits[WAITS] = {};
		struct view view;

		invent(waits, &snapshot);
		filter_apply(&filter, ~0U, &snapshot);
		view_build(&view, &snapshot, &spec);
		for (size_t i = 0; i < view.shown; i++) {
			amount_add(&sum, &view.table.rows[i]->tally);
			column_value(spec.sort, &view.table.rows[i]->tally, &value);
			assert_true(value <= last);
			last = value;
		}
		truth = true_amount(waits, filter.types, 0);
		assert_int_equal(sum.count, truth.count);
		assert_int_equal(sum.total, truth.total);
		assert_int_equal(tally_total(&view.sum), truth.total);
		assert_int_equal(sum.total + snapshot.left_out.rejected.total,
				 true_amount(waits, ~0U, 0).total);
		view_release(&view);
		snapshot_release(&snapshot);
	}
}

static void a_percentile_is_in_the_true_bucket(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		unsigned int percent = 1 + pick(100);
		struct snapshot snapshot;
		struct wait waits[WAITS] = {};
		struct view view;
		uint64_t ns;

		invent(waits, &snapshot);
		view_build(&view, &snapshot, &(struct view_spec){});
		assert_true(tally_percentile(&view.sum, percent, &ns));
		assert_int_equal(lockmon_bucket(ns),
				 lockmon_bucket(waits[WAITS * percent / 100 - 1].ns));
		assert_int_equal(view.sum.finished[PART_WHOLE].min, waits[0].ns);
		assert_int_equal(view.sum.worst.began, waits[WAITS - 1].ns * NSEC_PER_USEC);
		view_release(&view);
		snapshot_release(&snapshot);
	}
}

static void a_late_minimum_errs_within_one_bucket(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct filter filter = { .min_wait = 64 + pick(1U << (4 + pick(26))) };
		unsigned int bucket = lockmon_bucket(filter.min_wait);
		struct snapshot snapshot;
		struct wait waits[WAITS] = {};
		struct view view;

		invent(waits, &snapshot);
		filter_apply(&filter, ~0U, &snapshot);
		view_build(&view, &snapshot, &(struct view_spec){});
		assert_in_range(tally_count(&view.sum),
				true_amount(waits, ~0U, lockmon_bucket_floor(bucket + 1)).count,
				true_amount(waits, ~0U, lockmon_bucket_floor(bucket)).count);
		assert_in_range(tally_total(&view.sum),
				true_amount(waits, ~0U, lockmon_bucket_floor(bucket + 1)).total / 2,
				true_amount(waits, ~0U, 0).total);
		if (tally_count(&view.sum))
			assert_true(view.sum.finished[PART_WHOLE].min >= filter.min_wait);
		view_release(&view);
		snapshot_release(&snapshot);
	}
}

static void expect_same_row(const struct row *row, const struct row *copy)
{
	assert_non_null(copy);
	assert_memory_equal(&row->tally, &copy->tally, offsetof(struct tally, histogram.counts));
	for (unsigned int bucket = 0; bucket < LOCKMON_BUCKETS; bucket++)
		assert_int_equal(histogram_count(&row->tally.histogram, bucket),
				 histogram_count(&copy->tally.histogram, bucket));
}

static int add_text(struct snapshot *snapshot, const char *text, size_t length)
{
	struct snapshot_file file;

	return snapshot_file_open(&file, text, length, DIMS_ALL, SNAPSHOT_ALL) ?:
	       snapshot_file_add(&file, snapshot);
}

static void a_file_gives_back_every_row(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct snapshot snapshot, copy = {};
		struct wait waits[WAITS] = {};
		size_t length;
		char *text;
		FILE *file = xmemstream(&text, &length);

		invent(waits, &snapshot);
		snapshot.origin.raw_addresses = true;
		snapshot_write(file, &snapshot);
		fclose(file);
		assert_int_equal(add_text(&copy, text, length), 0);
		assert_int_equal(copy.table.count, snapshot.table.count);
		for (size_t i = 0; i < snapshot.table.count; i++)
			expect_same_row(snapshot.table.rows[i],
					row_table_find(&copy.table, &snapshot.table.rows[i]->key));
		snapshot_release(&copy);
		assert_int_equal(add_text(&copy, text, pick(length - 1)), -1);
		snapshot_release(&copy);
		snapshot_release(&snapshot);
		free(text);
	}
}

static void sums_stop_at_the_top(void **state)
{
	struct tally huge = { .finished[PART_WHOLE] = { TALLY_MAX - 1, TALLY_MAX - 1, 1, 1 } };
	struct tally sum = {};

	for (int i = 0; i < 3; i++)
		tally_add(&sum, &huge);
	assert_int_equal(tally_count(&sum), TALLY_MAX);
	assert_int_equal(tally_total(&sum), TALLY_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_view_adds_up_and_is_sorted),
		cmocka_unit_test(a_percentile_is_in_the_true_bucket),
		cmocka_unit_test(a_late_minimum_errs_within_one_bucket),
		cmocka_unit_test(a_file_gives_back_every_row),
		cmocka_unit_test(sums_stop_at_the_top),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
