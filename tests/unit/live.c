// SPDX-License-Identifier: GPL-2.0
/* Long runs, against a stand-in for the module on a host where names never recur. */
#include <signal.h>

#include "unit.h"

#include "query/live.h"
#include "kernel/capture.h"

#define READS		200
#define NEW_ROWS	500
/* Each row brings a task, a cgroup, a symbol, a text, two frames and a stack. */
#define ALL_INTERNED	(READS * NEW_ROWS * 7)
#define STARTED		1
#define LONG_WAITER	"long waiter"

static unsigned int reads;
static unsigned int last_read;
static bool rows_change;
static size_t most_interned;

enum link_fault link_open(struct link *link, bool load)
{
	*link = (struct link){};
	reads = 0;
	most_interned = 0;
	return LINK_OK;
}

void link_close(struct link *link)
{
}

int capture_start(struct link *link, const char *name, const struct capture_spec *spec,
		  struct capture *started)
{
	*started = (struct capture){
		.info = {
			.started = STARTED, .dims = dims_stored_for(DIMS_ALL),
			.max_rows = LOCKMON_MIN_ROWS,
		},
	};
	return 0;
}

int capture_stop(struct link *link, const char *name)
{
	return 0;
}

static struct row_key key_for(const char *name)
{
	const struct frame *frame = frame_intern(&(struct frame){
		.symbol = intern_format("%s's function", name), .offset = 1,
	});

	return (struct row_key){
		.lock = intern("lock"),
		.cgroup = intern_format("/%s", name),
		.stack = stack_intern(&frame, 1),
		.task = { intern(name), 1, LOCKMON_ACTOR_TASK },
	};
}

int capture_scan(struct link *link, const char *name, const struct read_callbacks *callbacks,
		 struct capture *scan)
{
	*scan = (struct capture){};
	return 0;
}

int capture_stalls(struct link *link, const char *name, const struct read_callbacks *callbacks,
		   struct capture *capture)
{
	return capture_scan(link, name, callbacks, capture);
}

int capture_await(struct link *link, uint64_t since)
{
	return 1;
}

/* One wait never ends. The rest are by new tasks, or else only make new names. */
int capture_read(struct link *link, const char *name, uint32_t flags,
		 const struct read_callbacks *callbacks, struct capture *capture)
{
	uint64_t now = flags ? ++reads : reads;
	struct row row;

	capture_start(link, name, NULL, capture);
	capture->info.now = STARTED + now;
	for (unsigned int i = 0; i < NEW_ROWS && flags & LOCKMON_READ_DRAIN; i++) {
		row = (struct row){
			.key = key_for(intern_format("%u/%u", reads, i)),
			.tally.finished[PART_WHOLE] = { 1, 1, 1, 1 },
		};
		if (!rows_change)
			row.key = key_for("regular");
		callbacks->row(callbacks->context, &row, 0);
	}
	if (flags & LOCKMON_READ_IN_PROGRESS) {
		row = (struct row){
			.key = key_for(LONG_WAITER),
			.tally.in_progress[PART_WHOLE] = { 1, now, now, now },
		};
		callbacks->row(callbacks->context, &row, 0);
	}
	most_interned = MAX(most_interned, intern_count() + frame_serials() + stack_serials());
	if (flags && reads == last_read)
		raise(SIGINT);
	return 0;
}

static uint64_t waits_by(const struct snapshot *snapshot, const char *name)
{
	struct row_key key = key_for(name);
	uint64_t count = 0;

	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];

		if (row->key.task.name == key.task.name && row->key.cgroup == key.cgroup &&
		    row->key.stack == key.stack)
			count += tally_count(&row->tally);
	}
	return count;
}

static void intervals_add_up_in_bounded_memory(void **state)
{
	const struct query query = {
		.source = SOURCE_TEMPORARY, .interval = NSEC_PER_MSEC, .rows = true,
	};
	struct live *live = live_open(&query);
	uint64_t long_waits = 0;
	struct snapshot snapshot = {};
	struct amount all = {};

	rows_change = true;
	last_read = READS;
	while (live_next(live, &snapshot) > 0) {
		for (size_t i = 0; i < snapshot.table.count; i++)
			amount_add(&all, &snapshot.table.rows[i]->tally);
		long_waits += waits_by(&snapshot, LONG_WAITER);
		snapshot_release(&snapshot);
	}
	live_close(live);
	assert_int_equal(long_waits, 1);
	assert_int_equal(all.count, reads * NEW_ROWS + 1);
	assert_int_equal(all.total, reads * NEW_ROWS + reads);
	assert_in_range(most_interned, 1, ALL_INTERNED / 10);
}

/* As when a capture has all the rows that it may have, and merges the rest. */
static void names_that_no_row_takes_go_between_drains(void **state)
{
	const struct query query = {
		.source = SOURCE_TEMPORARY, .until_signal = true, .rows = true, .style.quiet = true,
	};
	struct live *live = live_open(&query);
	struct snapshot snapshot = {};

	rows_change = false;
	last_read = READS / 4;
	assert_int_equal(live_next(live, &snapshot), 1);
	live_close(live);
	assert_int_equal(snapshot.table.count, 2);
	assert_int_equal(waits_by(&snapshot, "regular"), reads * NEW_ROWS);
	assert_in_range(most_interned, 1, ALL_INTERNED / 10);
	snapshot_release(&snapshot);
}

static void a_sweep_leaves_just_what_a_snapshot_uses(void **state)
{
	struct snapshot snapshot = { .dims = DIMS_ALL, .origin.host = intern("host") };
	struct row row = { .key = key_for("waiter"), .tally.finished[PART_WHOLE] = { 1, 1, 1, 1 } };
	struct intern_gc gc = {};
	size_t names;

	row.key.holder_stack = key_for("holder").stack;
	row.key.user_stack = key_for("user").stack;
	row.key.process.name = intern("process");
	row.key.holder.name = intern("holder");
	row.tally.worst.task.name = intern("worst");
	snapshot_add(&snapshot, &row);
	snapshot_add_waiter(&snapshot, &(struct waiter){
		.key = key_for("stuck"), .object = intern("object"),
	});
	gc_keep_snapshot(&gc, &snapshot);
	gc_finish(&gc);

	/* Four of those made here, each with a frame and its function; "other"; the empty one. */
	assert_int_equal(stack_serials(), 4 + 2);
	assert_int_equal(frame_serials(), 2 * 4 + 1);
	names = intern_count();
	assert_int_equal(names, 2 * 4 + 10);
	assert_int_equal(waits_by(&snapshot, "waiter"), 1);
	assert_ptr_equal(key_for("stuck").stack, snapshot.waiters[0].key.stack);
	assert_int_equal(intern_count(), names);
	assert_in_range(row.key.stack->serial, 1, stack_serials() - 1);
	assert_in_range(row.key.stack->frames[0]->serial, 0, frame_serials() - 1);
	snapshot_release(&snapshot);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intervals_add_up_in_bounded_memory),
		cmocka_unit_test(names_that_no_row_takes_go_between_drains),
		cmocka_unit_test(a_sweep_leaves_just_what_a_snapshot_uses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
