// SPDX-License-Identifier: GPL-2.0
#include "query/collector.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "kernel/holders.h"
#include "kernel/task.h"
#include "model/type.h"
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

static void on_waiter(void *context, const struct waiter *waiter)
{
	struct collector *collector = context;

	snapshot_add_waiter(&collector->pending, waiter);
}

static void on_sample(void *context, const struct lockmon_sample *sample, const uint8_t *bytes,
		      size_t size)
{
	struct collector *collector = context;

	if (collector->user_stacks.unwinder)
		ustack_add(collector->user_stacks.unwinder, sample, bytes, size);
}

static const char *name_lock(void *context, enum lockmon_label_kind kind, uint64_t value)
{
	struct collector *collector = context;

	return session_name_lock(collector->session, kind, value);
}

static int read_capture(struct collector *collector, uint32_t content)
{
	const struct read_callbacks callbacks = {
		on_row, on_waiter, on_sample, name_lock, collector
	};
	struct capture capture;

	collector->records = 0;
	collector->pending.dims = collector->capture.info.dims;
	if (capture_read(&collector->session->link, collector->name, content, &callbacks, &capture))
		return -1;
	if (capture.info.started != collector->capture.info.started)
		return fail("the capture '%s' was stopped and started again", capture.name);
	collector->capture.info = capture.info;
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

int collector_sample(struct collector *collector, uint64_t ns)
{
	const struct read_callbacks names = { .name_lock = name_lock, .context = collector };

	return holders_sample(&collector->session->link, &names, &collector->holder_samples, ns);
}

static void prepare_sampling(struct collector *collector)
{
	const char *why_not = task_stacks_unavailable();

	collector->samples_holders = !why_not;
	if (why_not)
		notice("holders' stacks %s: %s",
		       session_has(collector->session, LOCKMON_F_RELEASE) ?
		       "only show where they released the lock" : "will be unknown", why_not);
}

int collector_start(struct collector *collector, pid_t only)
{
	const struct query *query = collector->query;
	struct capture_spec spec = {};
	uint32_t pid = (uint32_t)only;

	/* Only we read a temporary capture, so its filters are saved just for "status" to show. */
	if (plan_for_new(&collector->plan, query, collector->session, &spec) ||
	    saved_filters_write(&spec, &query->filter, 0))
		return -1;
	if (only)
		spec.pids = (struct id_list){ &pid, 1 };
	collector->saved.types = spec.types ?: TYPES_KNOWN;
	collector->by_interval = query->interval;
	if (spec.dims & BIT(DIM_HOLDER_STACK))
		prepare_sampling(collector);
	if (spec.dims & BIT(DIM_USER_STACK) && user_stacks_start(&collector->user_stacks, query))
		return -1;
	return capture_start(&collector->session->link, NULL, &spec, &collector->capture) ? -1 : 0;
}

int collector_attach(struct collector *collector, const struct capture *capture, bool from_now)
{
	struct snapshot so_far = {};
	int err = 0;

	collector->capture = *capture;
	collector->name = collector->capture.name;
	collector->by_interval = from_now;
	saved_filters_read(&collector->saved, capture);
	plan_for_running(&collector->plan, collector->query, collector->session, &capture->info);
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
	holder_samples_keep(&collector->holder_samples, gc);
	interval_keep(&collector->interval, gc);
	gc_keep_snapshot(gc, &collector->pending);
	gc_keep_name(gc, collector->saved.description);
}

void collector_release(struct collector *collector)
{
	user_stacks_stop(&collector->user_stacks);
	holder_samples_release(&collector->holder_samples);
	interval_release(&collector->interval);
	snapshot_release(&collector->pending);
	saved_filters_release(&collector->saved);
}

static void describe(const struct collector *collector, struct snapshot *snapshot)
{
	const struct capture_info *info = &collector->capture.info;
	struct utsname host;

	uname(&host);
	snapshot->origin = (struct origin){
		.host = intern(host.nodename),
		.kernel = intern(host.release),
		.capture = collector->name ? intern(collector->name) : NULL,
		.filters = collector->saved.description,
		.capture_id = info->id,
		.started = monotonic_epoch() + info->started,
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
	snapshot->has_waiters = collector->query->waiters;
}

/* The capture keeps no stacks, but a task that is still waiting has its stack in /proc. */
static void find_waiters_stacks(struct snapshot *snapshot, uint32_t features)
{
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		struct row_key *key = &snapshot->waiters[i].key;

		if (key->task.kind == LOCKMON_ACTOR_TASK && key->task.id)
			key->stack = task_stack(key->task.id, features);
	}
}

/* Explains why most rows say "(no stack)", which would otherwise look like a bug. */
static void explain_missing_stacks(const struct snapshot *snapshot)
{
	uint64_t all = 0, missing = 0;

	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];

		if (type_is_blocked(row->key.type))
			continue;
		all = capped_sum(all, tally_total(&row->tally));
		if (!row->key.holder_stack->depth)
			missing = capped_sum(missing, tally_total(&row->tally));
	}
	if (missing > all / 2)
		notice("%.0f%% of the time has no holder's stack: on this kernel, a stack can be read only if one task holds the lock and is not running",
		       100 * fraction(missing, all));
}

/* Fills @snapshot with all that the module has, and with what /proc says of the waiters. */
static int read_snapshot(struct collector *collector, struct snapshot *snapshot)
{
	const struct query *query = collector->query;
	struct link *link = &collector->session->link;
	uint32_t content = (collector->name ? LOCKMON_READ_ROWS : LOCKMON_READ_DRAIN) |
			   LOCKMON_READ_IN_PROGRESS | (query->waiters ? LOCKMON_READ_WAITS : 0);

	if (read_capture(collector, content))
		return -1;
	*snapshot = collector->pending;
	collector->pending = (struct snapshot){};
	describe(collector, snapshot);
	if (!query->rows && !(snapshot->dims & BIT(DIM_STACK)))
		find_waiters_stacks(snapshot, link->hello.features);
	return holders_describe(link, collector->name, snapshot, collector->capture.info.now);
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
	/* 1. Read rows and waiters, and look up holders now, while they still hold their locks. */
	if (read_snapshot(collector, snapshot))
		return -1;
	/* 2. Stop the capture before the slow steps, so that the probes cost nothing meanwhile. */
	if (last && !collector->name && capture_stop(&collector->session->link, NULL))
		return -1;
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
	/*
	 * 5. Subtract the previous read. Rows are matched by key, so this must come before
	 * step 6, which changes keys.
	 */
	if (collector->by_interval)
		interval_cut(&collector->interval, snapshot, collector->name);
	/* 6. Split the time among holders' stacks. The samples cover only this interval. */
	holder_samples_apply(&collector->holder_samples, snapshot);
	if (collector->samples_holders && !collector->by_interval &&
	    !session_has(collector->session, LOCKMON_F_RELEASE))
		explain_missing_stacks(snapshot);
	/* 7. Filter last, because the steps above need the rows that the filters drop. */
	filter_apply(&collector->saved.in_tool, ~0U, snapshot);
	plan_apply(&collector->plan, snapshot);
	return 0;
}
