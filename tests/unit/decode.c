// SPDX-License-Identifier: GPL-2.0
/* Records from the module, good and bad, and the note that a capture carries. */
#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <linux/genetlink.h>

#include "kernel/saved_filters.h"
#include "model/type.h"

#include <cmocka.h>

#define NOW	9000
#define EPOCH	1000000

enum { FRAME = 1, LOCK, CGROUP, SPARE };

static alignas(struct nlmsghdr) char buffer[LOCKMON_RECV_SIZE];
static struct nlmsghdr *message;
static struct nlattr *nest;
static struct snapshot snapshot;
static struct capture capture;
static struct decoder decoder;

/* A row as it is sent. */
struct record {
	uint32_t type;
	uint32_t detail;
	uint32_t lock;
	uint32_t cgroup;
	struct lockmon_actor task;
	struct lockmon_times wait;
	uint64_t failed;
	uint32_t stack[2];
	uint64_t histogram[3];
	uint16_t extra_dim;	/* if not 0, the attribute of one more dimension */
	uint32_t extra_value;
};

static const struct record good = {
	.type = LOCKMON_TYPE_MUTEX, .lock = LOCK, .cgroup = CGROUP,
	.task = { LOCKMON_ACTOR_TASK, 7, "fifteen\nletters" },
	.wait = { 3, 700, 100, 500 }, .failed = 1,
	.stack = { FRAME, 0 },
	.histogram = { 1 << 2 | 1 << 6, 2, 1 },
};

static void take_row(void *context, const struct row *row, uint32_t sample)
{
	snapshot_add(&snapshot, row);
}

static void take_waiter(void *context, const struct waiter *waiter)
{
	snapshot_add_waiter(&snapshot, waiter);
}

static const char *name_lock(void *context, enum lockmon_label_kind kind, uint64_t value)
{
	return kind == LOCKMON_LABEL_PERCPU && value == 0x20 ? intern("per_cpu_lock") : NULL;
}

static void begin(enum lockmon_attr type)
{
	message = mnl_nlmsg_put_header(buffer);
	mnl_nlmsg_put_extra_header(message, GENL_HDRLEN);
	nest = mnl_attr_nest_start(message, type);
}

static const char *finish(void)
{
	mnl_attr_nest_end(message, nest);
	return decode_record(&decoder, message);
}

static const char *send_label(uint32_t id, uint32_t kind, const char *text, uint32_t offset)
{
	begin(LOCKMON_A_LABEL);
	mnl_attr_put_u32(message, LOCKMON_L_ID, id);
	mnl_attr_put_u32(message, LOCKMON_L_KIND, kind);
	mnl_attr_put_strz(message, LOCKMON_L_TEXT, text);
	mnl_attr_put_u32(message, LOCKMON_L_OFFSET, offset);
	return finish();
}

static void put_key(const struct record *record)
{
	struct nlattr *key;

	mnl_attr_put_u32(message, LOCKMON_R_TYPE, record->type);
	mnl_attr_put_u32(message, LOCKMON_R_DETAIL, record->detail);
	key = mnl_attr_nest_start(message, LOCKMON_R_KEY);
	mnl_attr_put_u32(message, lockmon_dim_attr(LOCKMON_DIM_LOCK), record->lock);
	mnl_attr_put_u32(message, lockmon_dim_attr(LOCKMON_DIM_CGROUP), record->cgroup);
	mnl_attr_put(message, lockmon_dim_attr(LOCKMON_DIM_TASK), sizeof(record->task),
		     &record->task);
	mnl_attr_put(message, lockmon_dim_attr(LOCKMON_DIM_STACK), sizeof(record->stack),
		     record->stack);
	if (record->extra_dim)
		mnl_attr_put_u32(message, record->extra_dim, record->extra_value);
	mnl_attr_nest_end(message, key);
}

static void begin_row(const struct record *record)
{
	begin(LOCKMON_A_ROW);
	put_key(record);
	mnl_attr_put(message, LOCKMON_R_WAIT, sizeof(record->wait), &record->wait);
	mnl_attr_put_u64(message, LOCKMON_R_FAILED, record->failed);
	mnl_attr_put_u64(message, LOCKMON_R_BEGAN, 42);
}

static const char *send_row(const struct record *record)
{
	begin_row(record);
	mnl_attr_put(message, LOCKMON_R_HISTOGRAM, sizeof(record->histogram), record->histogram);
	return finish();
}

static int set_up(void **state)
{
	static const struct read_callbacks callbacks = {
		.row = take_row, .waiter = take_waiter, .name_lock = name_lock
	};

	snapshot = (struct snapshot){ .dims = dims_from_protocol(LOCKMON_DIM_ALL) };
	decoder = (struct decoder){ .callbacks = &callbacks, .capture = &capture, .epoch = EPOCH };
	begin(LOCKMON_A_CAPTURE);
	mnl_attr_put_u64(message, LOCKMON_C_NOW, NOW);
	mnl_attr_put_u64(message, LOCKMON_C_DIMS, LOCKMON_DIM_ALL);
	return finish() || send_label(FRAME, LOCKMON_LABEL_FRAME, "caller", 0x1c) ||
	       send_label(LOCK, LOCKMON_LABEL_CLASS, "mmap_lock", 0) ||
	       send_label(CGROUP, LOCKMON_LABEL_CGROUP, "/a", 0);
}

static int tear_down(void **state)
{
	decoder_release(&decoder);
	snapshot_release(&snapshot);
	return 0;
}

static void rows_with_one_key_add_up(void **state)
{
	const struct row *row;

	assert_null(send_row(&good));
	assert_null(send_row(&good));
	begin_row(&good);
	mnl_attr_put(message, LOCKMON_R_IN_PROGRESS, 0, "");
	assert_null(finish());

	assert_int_equal(snapshot.table.count, 1);
	row = snapshot.table.rows[0];
	assert_string_equal(row->key.lock, "mmap_lock");
	assert_string_equal(row->key.cgroup, "/a");
	assert_string_equal(row->key.task.name, "fifteen\\x0aletters");
	assert_string_equal(row->key.stack->frames[0]->text, "caller+0x1c");
	assert_ptr_equal(row->key.stack->frames[1], frame_unknown());
	assert_int_equal(row->tally.finished[PART_WHOLE].total, 1400);
	assert_int_equal(row->tally.in_progress[PART_WHOLE].count, 3);
	assert_int_equal(histogram_count(&row->tally.histogram, 2), 4);
	assert_int_equal(row->tally.worst.began, EPOCH + 42);
	assert_null(skipped_text(&capture.info.skipped));
}

static void locks_are_named_by_kind(void **state)
{
	static const struct {
		uint32_t kind;
		uint32_t offset;
		const char *text;
		const char *name;
	} cases[] = {
		{ LOCKMON_LABEL_SYMBOL, 0, "a_lock", "a_lock" },
		{ LOCKMON_LABEL_SYMBOL, 0x18, "object", "object+0x18" },
		{ LOCKMON_LABEL_SLAB, 0, "dentry", "&dentry+0x0" },
		{ LOCKMON_LABEL_SLAB_MERGED, 8, "cache", "&cache+0x8?" },
		{ LOCKMON_LABEL_PERCPU, 0x20, "", "per_cpu_lock" },
		{ LOCKMON_LABEL_STATIC, 0, "", "unknown" },
	};
	struct record record = good;

	for (uint32_t i = 0; i < ARRAY_SIZE(cases); i++) {
		record.lock = SPARE + i;
		assert_null(send_label(SPARE + i, cases[i].kind, cases[i].text, cases[i].offset));
		assert_null(send_row(&record));
		assert_string_equal(snapshot.table.rows[i]->key.lock, cases[i].name);
	}
}

static void a_wait_has_its_age(void **state)
{
	begin(LOCKMON_A_WAIT);
	put_key(&good);
	mnl_attr_put_u64(message, LOCKMON_R_BEGAN, NOW - 250);
	assert_null(finish());
	assert_int_equal(snapshot.waiters[0].age, 250);
	assert_int_equal(snapshot.waiters[0].key.task.id, 7);
}

static void assert_skipped(const char *item)
{
	char *text = skipped_text(&capture.info.skipped);

	assert_non_null(text);
	assert_non_null(strstr(text, item));
	free(text);
}

static void a_later_type_is_left_out_and_counted(void **state)
{
	struct record later = good;

	later.type = 50;
	assert_null(send_row(&later));
	assert_null(send_row(&good));
	begin(LOCKMON_A_WAIT);
	put_key(&later);
	mnl_attr_put_u64(message, LOCKMON_R_BEGAN, 1);
	assert_null(finish());

	assert_int_equal(snapshot.table.count, 1);
	assert_int_equal(tally_total(&snapshot.table.rows[0]->tally), 700);
	assert_int_equal(snapshot.waiter_count, 0);
	assert_skipped("lock type 50. That leaves out 3 waits (700 ns)");
}

static void a_later_dimension_is_summed_over(void **state)
{
	struct record later = good;

	later.extra_dim = 60;
	for (later.extra_value = 0; later.extra_value < 3; later.extra_value++)
		assert_null(send_row(&later));
	assert_int_equal(snapshot.table.count, 1);
	assert_int_equal(tally_count(&snapshot.table.rows[0]->tally), 9);
	assert_skipped("dimension 60");
}

static void later_records_fields_and_values_are_skipped(void **state)
{
	struct record later = good;

	begin(200);
	assert_null(finish());
	assert_skipped("record 200");

	assert_null(send_label(SPARE, 77, "name", 0));
	later.lock = SPARE;
	later.stack[0] = SPARE;
	later.task.kind = 78;
	begin_row(&later);
	mnl_attr_put(message, LOCKMON_R_HISTOGRAM, sizeof(later.histogram), later.histogram);
	mnl_attr_put_u32(message, 300, 1);
	assert_null(finish());
	assert_skipped("kind of label 77, row field 300, kind of task 78");
	assert_ptr_equal(snapshot.table.rows[0]->key.lock, name_unknown);
	assert_ptr_equal(snapshot.table.rows[0]->key.task.name, name_unknown);
	assert_int_equal(tally_total(&snapshot.table.rows[0]->tally), 700);

	later.detail = 79;
	assert_null(send_row(&later));
	assert_skipped("level of detail 79");
	assert_ptr_equal(snapshot.table.rows[1]->key.lock, name_other);
}

static void a_later_capture_is_read(void **state)
{
	const uint64_t lost[LOCKMON_LOST_COUNT + 2] = { 5, [LOCKMON_LOST_COUNT + 1] = 1 };

	begin(LOCKMON_A_CAPTURE);
	mnl_attr_put_u64(message, LOCKMON_C_NOW, NOW);
	mnl_attr_put_u64(message, LOCKMON_C_DIMS, LOCKMON_DIM_LOCK | UINT64_C(1) << 49);
	mnl_attr_put_u64(message, LOCKMON_C_COVERED, UINT64_MAX);
	mnl_attr_put(message, LOCKMON_C_LOST, sizeof(lost), lost);
	mnl_attr_put_u32(message, 99, 1);
	decoder.begun = false;
	assert_null(finish());
	assert_int_equal(capture.info.dims, BIT(DIM_LOCK) | BIT(DIM_TYPE));
	assert_int_equal(capture.info.covered, TYPES_ALL);
	assert_int_equal(capture.info.lost[LOCKMON_LOST_WAITERS], 5);
	assert_skipped("waits lost for reason");
	assert_skipped("capture field 99, dimension 50");
}

static void bad_rows_are_refused(void **state)
{
	struct record bad[9];
	size_t n = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = good;
	bad[n++].lock = SPARE;
	bad[n++].lock = FRAME;
	bad[n++].stack[1] = LOCK;
	bad[n++].extra_dim = lockmon_dim_attr(LOCKMON_DIM_HOLDER);
	bad[n++].wait.min = 501;
	bad[n++].wait.total = UINT64_MAX;
	bad[n++].failed = 4;
	bad[n++].histogram[0] = 1;
	bad[n++].histogram[1] = 3;
	assert_int_equal(n, ARRAY_SIZE(bad));
	while (n--)
		assert_non_null(send_row(&bad[n]));
	assert_int_equal(snapshot.table.count, 0);
}

static void bad_framing_is_refused(void **state)
{
	assert_non_null(send_label(LOCK, LOCKMON_LABEL_CLASS, "again", 0));
	assert_non_null(send_label(0, LOCKMON_LABEL_CLASS, "zero", 0));

	assert_null(send_row(&good));
	while (--message->nlmsg_len > MNL_NLMSG_HDRLEN + GENL_HDRLEN)
		assert_non_null(decode_record(&decoder, message));

	decoder.begun = false;
	assert_non_null(send_row(&good));
}

static void a_note_keeps_filters_but_no_address(void **state)
{
	struct capture_spec spec = {};
	struct filter filter = {};
	struct saved_filters note;

	filter_add_symbols(&filter, "other_caller");
	filter_add_locks(&filter, "ffffffff81234567");
	assert_int_equal(saved_filters_write(&spec, &filter, FILTER_LOCKS), -1);
	assert_int_equal(saved_filters_write(&spec, &filter, FILTER_SYMBOLS), 0);
	assert_null(memmem(spec.note, spec.note_size, "1234567", 7));

	memcpy(capture.note, spec.note, spec.note_size);
	capture.note_size = spec.note_size;
	saved_filters_read(&note, &capture);
	assert_string_equal(note.description, "-L ADDRESS -S other_caller");
	assert_null(send_row(&good));
	filter_apply(&note.in_tool, ~0U, &snapshot);
	assert_int_equal(snapshot.table.count, 0);
	saved_filters_release(&note);
	filter_release(&filter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(rows_with_one_key_add_up, set_up, tear_down),
		cmocka_unit_test_setup_teardown(locks_are_named_by_kind, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_wait_has_its_age, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_later_type_is_left_out_and_counted, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_later_dimension_is_summed_over, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(later_records_fields_and_values_are_skipped, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_later_capture_is_read, set_up, tear_down),
		cmocka_unit_test_setup_teardown(bad_rows_are_refused, set_up, tear_down),
		cmocka_unit_test_setup_teardown(bad_framing_is_refused, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_note_keeps_filters_but_no_address, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
