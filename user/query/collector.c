// SPDX-License-Identifier: GPL-2.0
#include "query/collector.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "model/stall.h"
#include "model/type.h"
#include "query/waiters.h"
#include "util/clock.h"
#include "util/error.h"

static void on_row(void *context, const struct row *row, uint32_t sample)
{
	struct collector *collector = context;
	struct row coarse;

	collector->records++;
	collector->waits += row->tally.finished[PART_WHOLE].count;
	/*
	 * Drained rows pile up in the tool, so a long capture needs a limit here too. Past
	 * it, a new row keeps only its lock and type.
	 */
	if (!collector->name && collector->pending.table.count >= LOCKMON_MAX_ROWS &&
	    !snapshot_has(&collector->pending, &row->key)) {
		coarse = *row;
		coarse.key.detail = MAX(row->key.detail, LOCKMON_DETAIL_LOCK);
		snapshot_add(&collector->pending, &coarse);
	} else if (sample && collector->user_stacks.unwinder) {
		user_stacks_defer(&collector->user_stacks, row, sample);
	} else {
		snapshot_add(&collector->pending, row);
	}
}

static void on_sample(void *context, const struct lockmon_sample *sample, const uint8_t *bytes,
		      size_t size)
{
	struct collector *collector = context;

	if (collector->user_stacks.unwinder)
		user_stacks_add(&collector->user_stacks, sample, bytes, size);
}

static const char *name_lock(void *context, enum lockmon_label_kind kind, uint64_t value)
{
	struct collector *collector = context;

	return session_name_lock(collector->session, kind, value);
}

static int check_same(const struct collector *collector, const struct capture *capture)
{
	if (capture->info.started != collector->capture.info.started)
		return fail("the capture '%s' was stopped and started again", capture->name);
	return 0;
}

static int read_capture(struct collector *collector, uint32_t content)
{
	const struct read_callbacks callbacks = {
		.row = on_row, .sample = on_sample, .name_lock = name_lock, .context = collector
	};
	struct capture capture;

	collector->records = 0;
	collector->pending.dims = collector->capture.info.dims;
	if (capture_read(&collector->session->link, collector->name, content, &callbacks, &capture))
		return -1;
	if (check_same(collector, &capture))
		return -1;
	collector->capture.info = capture.info;
	if (content)
		collector->rows_read = capture.info.now;
	/* A named capture sends the rows that must be skipped again with each read. */
	if (collector->name)
		collector->pending.skipped.waits = (struct amount){};
	skipped_merge(&collector->pending.skipped, &capture.info.skipped);
	return 0;
}

int collector_poll(struct collector *collector)
{
	return read_capture(collector, 0);
}

int collector_drain(struct collector *collector)
{
	int result = read_capture(collector, LOCKMON_READ_DRAIN);

	user_stacks_poll(&collector->user_stacks);
	return result;
}

int collector_start(struct collector *collector, pid_t only)
{
	const struct query *query = collector->query;
	struct capture_spec spec = {};
	uint32_t pid = (uint32_t)only;

	/* Only we read a temporary capture, so its filters are saved just for "status" to show. */
	if (plan_for_new(&collector->plan, query, collector->session, &spec, false) ||
	    saved_filters_write(&spec, &query->filter, 0))
		return -1;
	if (only)
		spec.pids = (struct id_list){ &pid, 1 };
	collector->saved.types = spec.types ?: TYPES_KNOWN;
	collector->by_interval = query->interval || query->follow;
	if (spec.dims & BIT(DIM_USER_STACK) && user_stacks_start(&collector->user_stacks, query))
		return -1;
	return capture_start(&collector->session->link, NULL, &spec, &collector->capture) ? -1 : 0;
}

void collector_without_capture(struct collector *collector)
{
	collector->capture.info = (struct capture_info){
		.covered = TYPES_KNOWN, .features = collector->session->link.hello.features,
	};
	collector->pending.dims = dims_default();
	collector->saved.types = TYPES_KNOWN;
	plan_for_running(&collector->plan, collector->query, collector->session,
			 &collector->capture.info, false);
}

int collector_attach(struct collector *collector, const struct capture *capture, bool from_now)
{
	struct snapshot so_far = {};
	int err = 0;

	collector->capture = *capture;
	collector->name = collector->capture.name;
	collector->by_interval = from_now || collector->query->follow;
	saved_filters_read(&collector->saved, capture);
	plan_for_running(&collector->plan, collector->query, collector->session, &capture->info,
			 collector->by_interval);
	if (collector->plan.by_interval & FILTER_MIN_WAIT)
		collector->interval.min_wait = collector->query->filter.min_wait;
	/*
	 * Take a first snapshot and discard it. Later ones are measured from it, and it
	 * reports a bad query now rather than after the whole duration.
	 */
	if (from_now)
		err = collector_take(collector, &so_far, false);
	snapshot_release(&so_far);
	return err;
}

void collector_keep(const struct collector *collector, struct intern_gc *gc)
{
	user_stacks_keep(&collector->user_stacks, gc);
	interval_keep(&collector->interval, gc);
	gc_keep_snapshot(gc, &collector->pending);
	gc_keep_name(gc, collector->saved.description);
}

void collector_release(struct collector *collector)
{
	user_stacks_stop(&collector->user_stacks);
	interval_release(&collector->interval);
	snapshot_release(&collector->pending);
	saved_filters_release(&collector->saved);
	free(collector->failure);
}

static bool wants_counters(const struct collector *collector)
{
	return collector->name && collector->query->format && collector->query->format->has_counters;
}

static void describe(const struct collector *collector, struct snapshot *snapshot)
{
	const struct capture_info *info = &collector->capture.info;
	char *absent = unmatched_text(&info->unmatched);
	struct utsname host;

	uname(&host);
	snapshot->origin = (struct origin){
		.host = intern(host.nodename),
		.kernel = intern(host.release),
		.capture = collector->name ? intern(collector->name) : NULL,
		.filters = collector->saved.description,
		.suspended = snapshot->origin.suspended,
		.absent = absent ? intern(absent) : NULL,
		.absent_filters = info->unmatched.filters,
		.detail_lost = info->detail_lost,
		.capture_id = info->id,
		.started = monotonic_epoch() + (info->started ?: monotonic_now()),
		.no_capture = !info->started,
		.cpus = (uint32_t)get_nprocs_conf(),
		.raw_addresses = info->features & LOCKMON_F_ADDRESSES,
	};
	snapshot->duration = info->now - info->started;
	snapshot->uncovered = TYPES_KNOWN & collector->saved.types & ~info->covered;
	snapshot->excluded = TYPES_KNOWN & ~collector->saved.types;
	snapshot->by_kprobe = TYPES_KNOWN & info->by_kprobe;
	snapshot->by_scheduler = TYPES_KNOWN & info->by_scheduler;
	snapshot->sampled = info->sampled;
	memcpy(snapshot->lost, info->lost, sizeof(snapshot->lost));
	snapshot->has_caches = true;
	snapshot->for_counters = wants_counters(collector);
	free(absent);
}

static void on_stall(void *context, const struct stall *stall)
{
	snapshot_add_stall(&((struct collector *)context)->pending, stall);
}

/* Replaces the pending stalls, unless it fails. */
static int read_stalls(struct collector *collector)
{
	const struct read_callbacks callbacks = {
		.stall = on_stall, .name_lock = name_lock, .context = collector
	};
	struct stalls *stalls = &collector->pending.stalls, earlier = *stalls;
	struct capture capture;

	*stalls = (struct stalls){};
	if (capture_stalls(&collector->session->link, collector->name, &callbacks, &capture) ||
	    check_same(collector, &capture)) {
		free(stalls->items);
		*stalls = earlier;
		return -1;
	}
	free(earlier.items);
	collector->stalls_read = capture.info.now;
	collector->pending.has_stalls = true;
	skipped_merge(&collector->pending.skipped, &capture.info.skipped);
	stalls_tidy(stalls);
	stalls->begun = capture.info.stalls;
	stalls->dropped = stalls->begun - MIN(stalls->begun, stalls->count);
	return 0;
}

/* Each read of a named capture has all of its rows, so it replaces a checkpoint, unless it fails. */
static int read_named_rows(struct collector *collector)
{
	struct row_table *table = &collector->pending.table, earlier = *table;

	*table = (struct row_table){};
	if (read_capture(collector, LOCKMON_READ_ROWS | LOCKMON_READ_IN_PROGRESS |
				    (wants_counters(collector) ? LOCKMON_READ_COUNTERS : 0))) {
		row_table_release(table);
		*table = earlier;
		return -1;
	}
	row_table_release(&earlier);
	return 0;
}

static int read_rows(struct collector *collector)
{
	/* Reading rows interrupts other CPUs, and waits for a while for one that is stuck. */
	if (!collector->query->rows)
		return read_capture(collector, 0);
	if (collector->name)
		return read_named_rows(collector);
	return read_capture(collector, LOCKMON_READ_DRAIN | LOCKMON_READ_IN_PROGRESS);
}

static int read_rows_and_stalls(struct collector *collector)
{
	return read_rows(collector) ?: collector->query->stalls ? read_stalls(collector) : 0;
}

/* Adds all that the module has to what is pending. */
static int read_all(struct collector *collector)
{
	if (collector->capture.info.started && read_rows_and_stalls(collector))
		return -1;
	return collector->query->waiters ?
	       waiters_read(collector->session, collector->name, &collector->pending) : 0;
}

static void hand_over(struct collector *collector, struct snapshot *snapshot)
{
	*snapshot = collector->pending;
	collector->pending = (struct snapshot){};
	collector->rows_read = 0;
	describe(collector, snapshot);
}

static int check_query(struct collector *collector, const struct snapshot *snapshot)
{
	const struct plan *plan = &collector->plan;

	if (collector->names_verified)
		return 0;
	collector->names_verified = true;
	if (plan_check_dims(plan, snapshot) ||
	    plan_check_names(plan, plan->to_verify & ~FILTER_LOCKS, snapshot, 1))
		return -1;
	/* Looking a lock up on the host is slow, so try the rows first. */
	if (plan_check_names(plan, plan->to_verify & FILTER_LOCKS, snapshot, 1) &&
	    !plan_locks_exist(plan, collector->session))
		return -1;
	return 0;
}

/* The order of these steps matters. Each comment gives the reason for its place. */
int collector_take(struct collector *collector, struct snapshot *snapshot, bool last)
{
	/* 1. Read rows and waiters while the capture runs, as it knows when the waits began. */
	if (!collector->failure && read_all(collector) && !collector_salvage(collector))
		return -1;
	/* 2. Stop the capture before the slow steps, so that the probes cost nothing meanwhile. */
	if (last && !collector->name && collector->capture.info.started && !collector->failure &&
	    capture_stop(&collector->session->link, NULL) && !collector_salvage(collector))
		return -1;
	hand_over(collector, snapshot);
	/*
	 * 3. Check the filters' names against all the rows. After step 5, a correct name
	 * could be missing just because the interval was quiet.
	 */
	if (check_query(collector, snapshot))
		return -1;
	/*
	 * 4. Add the rows that were waiting for their user stacks, so that step 5 sees
	 * every row.
	 */
	user_stacks_deliver(&collector->user_stacks, snapshot);
	/* 5. Subtract the previous read. */
	if (collector->by_interval)
		interval_cut(&collector->interval, snapshot, collector->name);
	/* 6. Filter last, because the steps above need the rows that the filters drop. */
	filter_apply(&collector->saved.in_tool, ~0U, snapshot);
	plan_apply(&collector->plan, snapshot);
	waiters_filter_found(collector->query, snapshot);
	return 0;
}

int collector_checkpoint(struct collector *collector)
{
	return collector->name ? read_rows_and_stalls(collector) : read_stalls(collector);
}

bool collector_salvage(struct collector *collector)
{
	if (!collector->query->recording || !collector->rows_read)
		return false;
	collector->failure = xstrdup(error_message());
	collector->capture.info.now = collector->rows_read;
	if (!collector->pending.has_waiters)
		collector->pending.waiter_count = 0;
	return true;
}

int collector_check_whole(const struct collector *collector)
{
	if (collector->failure)
		return fail("%s\nThe recording ends early; what had been read by then is saved.",
			    collector->failure);
	return 0;
}

int collector_take_default(struct snapshot *snapshot, bool rows)
{
	const struct query query = { .source = SOURCE_NAMED, .rows = rows, .stalls = true };
	struct session session;
	struct collector collector = { .session = &session, .query = &query };
	struct capture capture = {};
	int err = session_open(&session, &query.settings, false);

	session.link.wants_ids = true;
	err = err ?: capture_read(&session.link, DEFAULT_CAPTURE, 0, &(struct read_callbacks){},
				  &capture) ?:
	      collector_attach(&collector, &capture, false) ?:
	      collector_take(&collector, snapshot, false);
	collector_release(&collector);
	session_close(&session);
	return err ? -1 : 0;
}
