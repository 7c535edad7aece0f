// SPDX-License-Identifier: GPL-2.0
#include "cmd/collector.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "cmd/plan.h"
#include "kernel/holders.h"
#include "kernel/task.h"
#include "model/type.h"
#include "util/clock.h"
#include "util/error.h"

static void take_row(void *context, const struct row *row, uint32_t sample)
{
	struct collector *collector = context;
	struct row coarse;

	collector->records++;
	collector->waits += row->tally.finished[PART_WHOLE].count;
	/* Draining must not let a long capture grow without bound. */
	if (!collector->name && collector->pending.table.count >= LOCKMON_MAX_ROWS &&
	    !snapshot_has(&collector->pending, &row->key)) {
		coarse = *row;
		coarse.key.detail = MAX(row->key.detail, LOCKMON_DETAIL_LOCK);
		snapshot_add(&collector->pending, &coarse);
	} else if (sample && collector->user_stacks.unwinder) {
		user_stacks_park(&collector->user_stacks, row, sample);
	} else {
		snapshot_add(&collector->pending, row);
	}
}

static void take_waiter(void *context, const struct waiter *waiter)
{
	struct collector *collector = context;

	snapshot_add_waiter(&collector->pending, waiter);
}

static void take_sample(void *context, const struct lockmon_sample *sample, const uint8_t *bytes,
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
	const struct record_sink sink = { take_row, take_waiter, take_sample, name_lock, collector };
	struct capture capture;

	collector->records = 0;
	collector->pending.dims = collector->capture.info.dims;
	if (capture_read(&collector->session->link, collector->name, content, &sink, &capture))
		return -1;
	if (capture.info.started != collector->capture.info.started)
		return fail("the capture '%s' was stopped and started again", capture.name);
	collector->capture.info = capture.info;
	skipped_merge(&collector->skipped, &capture.info.skipped);
	return 0;
}

int collector_glance(struct collector *collector)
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
	const struct record_sink names = { .name_lock = name_lock, .context = collector };

	return holders_sample(&collector->session->link, &names, &collector->holder_samples, ns);
}

static void prepare_sampling(struct collector *collector)
{
	const char *why_not = task_stacks_unavailable();

	collector->samples_holders = !why_not;
	if (why_not)
		notice("holders' stacks %s: %s", session_has(collector->session, LOCKMON_F_RELEASE) ?
		       "only show where they let go" : "will be unknown", why_not);
}

int collector_start(struct collector *collector, uint32_t dims, pid_t only)
{
	const struct options *options = collector->options;
	struct capture_spec spec = {};
	uint32_t pid = (uint32_t)only;

	/* The note is only for "status": the view applies what the kernel does not. */
	if (plan_capture(collector->session, options, dims, &spec, &collector->applied) ||
	    note_write(&spec, &options->filter, filter_given(&options->filter)))
		return -1;
	if (only)
		spec.pids = (struct id_list){ &pid, 1 };
	collector->checked = filter_given(&options->filter);
	collector->by_interval = options->interval;
	if (spec.dims & BIT(DIM_HOLDER_STACK))
		prepare_sampling(collector);
	if (spec.dims & BIT(DIM_USER_STACK) && user_stacks_start(&collector->user_stacks, options))
		return -1;
	return capture_start(&collector->session->link, NULL, &spec, &collector->capture) ? -1 : 0;
}

int collector_attach(struct collector *collector, const struct capture *capture, uint32_t dims,
		     bool from_now)
{
	const struct filter *filter = &collector->options->filter;
	struct snapshot so_far = { .dims = capture->info.dims };
	int result;

	collector->capture = *capture;
	collector->name = collector->capture.name;
	note_read(&collector->note, capture);
	collector->checked = plan_existing(collector->session, filter);
	if (filter->min_wait && filter->min_wait <= capture->info.min_wait)
		collector->applied = FILTER_MIN_WAIT;
	collector->by_interval = from_now;
	if (!from_now)
		return 0;
	/* Better refused now than after the wait. */
	if (snapshot_require(&so_far, dims & collector->options->view.by.set))
		return -1;
	so_far.dims = 0;
	result = collector_take(collector, &so_far, false);
	snapshot_release(&so_far);
	return result;
}

void collector_keep(const struct collector *collector, struct intern_gc *gc)
{
	user_stacks_keep(&collector->user_stacks, gc);
	holder_samples_keep(&collector->holder_samples, gc);
	interval_keep(&collector->interval, gc);
	gc_keep_snapshot(gc, &collector->pending);
	gc_keep_name(gc, collector->note.description);
}

void collector_release(struct collector *collector)
{
	user_stacks_stop(&collector->user_stacks);
	holder_samples_release(&collector->holder_samples);
	interval_release(&collector->interval);
	snapshot_release(&collector->pending);
	note_release(&collector->note);
}

static void describe(const struct collector *collector, struct snapshot *snapshot)
{
	const struct capture_info *info = &collector->capture.info;
	uint32_t kept = collector->name ? collector->note.types : TYPES_KNOWN;
	uint32_t wanted = collector->options->filter.types ?: kept;
	struct utsname host;

	uname(&host);
	snapshot->origin = (struct origin){
		.host = intern(host.nodename),
		.kernel = intern(host.release),
		.capture = collector->name ? intern(collector->name) : NULL,
		.filters = filter_texts_join(collector->note.description,
					     filter_text(&collector->options->filter)),
		.started = monotonic_epoch() + info->started,
		.cpus = (uint32_t)get_nprocs_conf(),
		.raw_addresses = info->features & LOCKMON_F_ADDRESSES,
	};
	snapshot->duration = info->now - info->started;
	snapshot->uncovered = wanted & TYPES_KNOWN & ~(info->covered & kept);
	snapshot->by_kprobe = info->by_kprobe & TYPES_KNOWN;
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		snapshot->lost[reason] = MIN(info->lost[reason], TALLY_MAX);
	snapshot->skipped = collector->skipped;
	snapshot->applied = collector->applied;
	snapshot->checked = collector->checked;
	snapshot->has_waiters = collector->options->list_waiters;
}

/* A waiter is asleep in its wait, so /proc has the stack that the capture did not keep. */
static void find_waiters_stacks(struct snapshot *snapshot, uint32_t features)
{
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		struct row_key *key = &snapshot->waiters[i].key;

		if (key->task.kind == LOCKMON_ACTOR_TASK && key->task.id)
			key->stack = task_stack(key->task.id, features);
	}
}

/* Without this, a report of nothing but "no stack" would look like a fault. */
static void explain_missing_stacks(const struct snapshot *snapshot)
{
	uint64_t all = 0, missing = 0;

	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];

		all = capped_sum(all, tally_total(&row->tally));
		if (!row->key.holder_stack->depth)
			missing = capped_sum(missing, tally_total(&row->tally));
	}
	if (missing > all / 2)
		notice("%.0f%% of the time has no holder's stack: this kernel shows one only for a single holder that is off its CPU",
		       100 * fraction(missing, all));
}

int collector_take(struct collector *collector, struct snapshot *snapshot, bool last)
{
	const struct options *options = collector->options;
	struct link *link = &collector->session->link;
	uint32_t content = (collector->name ? LOCKMON_READ_ROWS : LOCKMON_READ_DRAIN) |
			   LOCKMON_READ_IN_PROGRESS |
			   (options->list_waiters ? LOCKMON_READ_WAITS : 0);

	if (read_capture(collector, content))
		return -1;
	*snapshot = collector->pending;
	collector->pending = (struct snapshot){};
	if (options->waiting && !(snapshot->dims & BIT(DIM_STACK)))
		find_waiters_stacks(snapshot, link->hello.features);
	if (holders_describe(link, collector->name, snapshot, collector->capture.info.now))
		return -1;
	if (last && !collector->name && capture_stop(link, NULL))
		return -1;

	if (options->filter.locks.count && !(collector->checked & FILTER_LOCKS) &&
	    plan_locks_exist(collector->session, &options->filter, snapshot))
		collector->checked |= FILTER_LOCKS;
	describe(collector, snapshot);
	user_stacks_deliver(&collector->user_stacks, snapshot);
	if (collector->by_interval)
		interval_cut(&collector->interval, snapshot, collector->name);
	holder_samples_apply(&collector->holder_samples, snapshot);
	if (collector->samples_holders && !collector->by_interval &&
	    !session_has(collector->session, LOCKMON_F_RELEASE))
		explain_missing_stacks(snapshot);
	return note_apply(&collector->note, snapshot);
}
