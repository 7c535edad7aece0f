// SPDX-License-Identifier: GPL-2.0
/* A history of a few hours, saved from a simulated capture, is read for random periods. */
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"

#include "query/collector.h"
#include "query/history_load.h"
#include "query/history_save.h"
#include "util/error.h"

#define MINUTE		(60 * NSEC_PER_SEC)
#define MINUTES		150
#define LOCKS		8
#define MIDNIGHT	(UINT64_C(1714521600) * NSEC_PER_SEC)
#define REBOOT		95
/* One wait, and its stall, last from the middle of the first of these minutes to that of the second. */
#define LONG_BEGINS	57
#define LONG_ENDS	62

static char directory[64];
static unsigned int minute;
static uint64_t counts[MINUTES + 1][LOCKS];

int collector_take_default(struct snapshot *snapshot, bool rows)
{
	return -1;
}

static void add_long_wait(struct snapshot *snapshot)
{
	uint64_t began = MIDNIGHT + LONG_BEGINS * MINUTE + MINUTE / 2;
	uint64_t length = MIN(MIDNIGHT + minute * MINUTE - began, (LONG_ENDS - LONG_BEGINS) * MINUTE);
	struct row row = { .key = { .lock = intern("long"), .type = LOCKMON_TYPE_MUTEX } };
	bool ongoing = minute <= LONG_ENDS;
	uint64_t one = 1;

	*(ongoing ? row.tally.in_progress : row.tally.finished) =
		(struct lockmon_times){ 1, length, length, length };
	if (!ongoing)
		row.tally.histogram = (struct histogram){ UINT64_C(1) << lockmon_bucket(length), &one };
	snapshot_add(snapshot, &row);
	snapshot_add_stall(snapshot, &(struct stall){
		.capture_id = 1, .id = 1, .updated = length, .began = began, .duration = length,
		.ongoing = ongoing, .longest.key = row.key,
	});
	snapshot->stalls.begun = 1;
}

/* What the capture has seen by the end of @minute. Each short wait takes 1 us. */
static int take(struct snapshot *snapshot)
{
	unsigned int start = minute > REBOOT ? REBOOT : 0;

	*snapshot = (struct snapshot){
		.origin = { .capture_id = start + 1, .started = MIDNIGHT + start * MINUTE },
		.duration = (minute - start) * MINUTE, .dims = BIT(DIM_LOCK), .has_stalls = true,
	};
	for (unsigned int lock = 0; lock < LOCKS; lock++) {
		uint64_t count = counts[minute][lock] - counts[start][lock];
		struct row row = { .key.lock = intern_format("%u", lock) };

		row.tally.finished[PART_WHOLE] = (struct lockmon_times){ count, count * 1000, 1000, 1000 };
		row.tally.histogram = (struct histogram){ UINT64_C(1) << lockmon_bucket(1000), &count };
		if (count)
			snapshot_add(snapshot, &row);
	}
	if (minute > LONG_BEGINS && !start)
		add_long_wait(snapshot);
	return 0;
}

/* Calls @visit on the files that match, and returns how many there are. */
static size_t each_file(const char *pattern, int (*visit)(const char *path))
{
	char *all = xasprintf("%s/%s", directory, pattern);
	glob_t found = {};
	size_t count;

	glob(all, 0, NULL, &found);
	for (count = 0; count < found.gl_pathc; count++)
		assert_int_equal(visit(found.gl_pathv[count]), 0);
	globfree(&found);
	free(all);
	return count;
}

static int damage(const char *path)
{
	return truncate(path, 50);
}

static uint64_t bytes;

static int weigh(const char *path)
{
	struct stat status;
	int err = stat(path, &status);

	bytes += (uint64_t)status.st_blocks * 512;
	return err;
}

static void save_until(unsigned int last, uint64_t limit)
{
	while (minute < last) {
		minute++;
		for (unsigned int lock = 0; lock < LOCKS; lock++)
			counts[minute][lock] = counts[minute - 1][lock] + pick(3);
		assert_int_equal(history_save(directory, limit, take), 0);
	}
}

static int set_up(void **state)
{
	minute = 0;
	notices_silence(true);
	snprintf(directory, sizeof(directory), "/dev/shm/lockmon-history-XXXXXX");
	return !mkdtemp(directory);
}

static int tear_down(void **state)
{
	each_file("*", unlink);
	return rmdir(directory);
}

struct sums {
	struct amount all;
	uint64_t waiting;
	size_t stalls;
	size_t files;
};

/* Loads the minutes from @first up to @last. */
static struct sums load(unsigned int first, unsigned int last)
{
	const struct query query = { .history_dir = directory, .rows = true, .stalls = true };
	struct time_range period = { MIDNIGHT + first * MINUTE, MIDNIGHT + last * MINUTE };
	struct snapshot snapshot = {};
	struct sums sums = {};

	assert_int_equal(history_load(&(struct plan){ &query, .dims = DIMS_ALL }, period, &snapshot), 0);
	for (size_t i = 0; i < snapshot.table.count; i++) {
		amount_add(&sums.all, &snapshot.table.rows[i]->tally);
		sums.waiting += snapshot.table.rows[i]->tally.in_progress[PART_WHOLE].count;
	}
	sums.stalls = snapshot.stalls.count;
	sums.files = snapshot.origin.merged;
	snapshot_release(&snapshot);
	return sums;
}

static struct amount truth(unsigned int first, unsigned int last)
{
	uint64_t from = MAX(2 * first, 2 * LONG_BEGINS + 1), to = MIN(2 * last, 2 * LONG_ENDS + 1);
	struct amount sum = {};

	for (unsigned int lock = 0; lock < LOCKS; lock++)
		sum.count += counts[last][lock] - counts[first][lock];
	sum.total = sum.count * 1000 + (to - MIN(from, to)) * MINUTE / 2;
	sum.count += first <= LONG_BEGINS && last > LONG_BEGINS;
	return sum;
}

static void assert_period(unsigned int first, unsigned int last)
{
	struct sums sums = load(first, last);

	assert_int_equal(sums.all.count, truth(first, last).count);
	assert_int_equal(sums.all.total, truth(first, last).total);
	assert_int_equal(sums.stalls, first <= LONG_ENDS && last > LONG_BEGINS);
}

static void every_period_is_exact(void **state)
{
	save_until(MINUTES, UINT64_MAX);
	for (unsigned int round = 0; round < 200; round++) {
		unsigned int first = pick(MINUTES);

		assert_period(first, first + 1 + pick(MINUTES - first));
	}
	assert_int_equal(load(0, MINUTES).waiting, 0);
	assert_int_equal(load(0, LONG_ENDS - 1).waiting, 1);
	assert_in_range(load(0, MINUTES).files, 3, 20);
}

static void damage_costs_at_most_one_file(void **state)
{
	save_until(50, UINT64_MAX);
	assert_int_equal(each_file("10m-000000021-*", damage), 1);
	save_until(80, UINT64_MAX);
	assert_period(0, 80);
	assert_int_equal(each_file("1h-*", damage), 1);
	assert_int_equal(each_file("10m-000000011-*", damage), 1);
	assert_period(0, 80);
	assert_int_equal(each_file("1m-000000013-*", damage), 1);
	assert_int_equal(load(0, 80).all.count, truth(0, 80).count - truth(12, 13).count);

	assert_int_equal(each_file("baseline-*", damage), 1);
	save_until(90, UINT64_MAX);
	assert_int_equal(load(20, 90).all.count, truth(20, 90).count - truth(80, 81).count);

	each_file("1m-*", unlink);
	save_until(91, UINT64_MAX);
	assert_int_equal(load(90, 91).all.count, truth(90, 91).count);
}

static void the_oldest_minutes_go_first(void **state)
{
	const uint64_t limit = 200 << 10;

	save_until(MINUTES, limit);
	bytes = 0;
	each_file("*", weigh);
	assert_in_range(bytes, limit / 2, limit);
	assert_int_equal(each_file("1m-000000050-*", weigh), 0);
	assert_period(MINUTES - 7, MINUTES - 2);
	assert_period(0, MINUTES);
	assert_int_equal(load(48, 50).all.count, truth(40, 50).count);
	assert_int_equal(load(0, 33).all.count + load(33, MINUTES).all.count, truth(0, MINUTES).count);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(every_period_is_exact, set_up, tear_down),
		cmocka_unit_test_setup_teardown(damage_costs_at_most_one_file, set_up, tear_down),
		cmocka_unit_test_setup_teardown(the_oldest_minutes_go_first, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
