// SPDX-License-Identifier: GPL-2.0
#include "query/live.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "query/collector.h"
#include "query/lock_terms.h"
#include "query/pace.h"
#include "query/progress.h"
#include "query/signals.h"
#include "query/workload.h"
#include "util/clock.h"
#include "util/error.h"

#define NEVER			UINT64_MAX
#define FALLBACK_SECONDS	5
/* With --follow, a flood of stalls is read no more often than this. */
#define FOLLOW_PAUSE		(200 * NSEC_PER_MSEC)
/* A recording makes a checkpoint this often, but spends at most 1/20 of its time on them. */
#define CHECKPOINT_PERIOD	NSEC_PER_SEC
#define CHECKPOINT_REST		20
#define PROGRESS_PERIOD		(200 * NSEC_PER_MSEC)
/*
 * Roughly how many rows each CPU of a large host can hold in its own table, before the
 * module moves them into the capture's shared store.
 */
#define UNFOLDED_ROWS		128

struct live {
	const struct query *query;
	struct session session;
	struct collector collector;
	struct workload workload;
	struct progress progress;
	struct pace pace;

	/* Times on the monotonic clock, or NEVER. */
	uint64_t began;
	uint64_t ends;
	uint64_t next_report;
	uint64_t next_drain;		/* the next drain or poll: see pace.h */
	uint64_t next_checkpoint;
	uint64_t next_progress;

	struct signals signals;
	bool ended;
	bool reported;			/* the last snapshot has been taken */
};

static bool is_repeated(const struct query *query)
{
	return query->interval || query->follow;
}

void live_begin_output(const struct live *live, int fd)
{
	/* A single report may wait for a slow reader, such as a pager, until another signal. */
	if (live->signals.fd >= 0)
		signals_begin_output(&live->signals, fd, live->workload.pid,
				     is_repeated(live->query) ? live->signals.received : 0);
}

void live_end_output(const struct live *live)
{
	if (live->signals.fd >= 0)
		signals_end_output();
}

static void end_workload(struct live *live)
{
	bool cut_short;

	if (live->signals.fd < 0)
		return;
	cut_short = !live->signals.received && workload_running(&live->workload);
	/* This may print a notice. */
	live_begin_output(live, STDERR_FILENO);
	workload_stop(&live->workload, cut_short ? SIGTERM : live->signals.to_forward);
	live_end_output(live);
	if (cut_short)
		live->workload.status = 0;
}

/* Returns 1 if there is a named capture to read, 0 if a temporary one is needed, or -1. */
static int find_named(struct live *live, struct capture *capture)
{
	const struct query *query = live->query;
	int error;

	if (query->source == SOURCE_TEMPORARY)
		return 0;
	error = capture_read(&live->session.link, query->capture, 0, &(struct read_callbacks){},
			     capture);
	if (error == -ENOENT && query->source == SOURCE_DEFAULT)
		return 0;
	return error ? -1 : 1;
}

/* Returns how long a temporary capture should run, or 0 if a command or signal will end it. */
static uint64_t temporary_duration(const struct query *query)
{
	const char *flag = query->why_temporary;

	if (query->duration || query->command || query->until_signal || is_repeated(query))
		return query->duration;
	if (flag)
		notice("%s needs a new capture; capturing for %d s", flag, FALLBACK_SECONDS);
	else
		notice("no capture named '" DEFAULT_CAPTURE "' is running; capturing for %d s",
		       FALLBACK_SECONDS);
	return FALLBACK_SECONDS * NSEC_PER_SEC;
}

static enum pace_kind choose_pace(const struct collector *collector)
{
	if (collector->user_stacks.unwinder)
		return PACE_SAMPLES;
	/*
	 * A poll counts only the rows in the store, not those still in per-CPU tables. It
	 * is no guide if those could fill the store: on a host with many CPUs, or with -M,
	 * which can make one CPU's table as large as the store.
	 */
	if (collector->query->settings.rows ||
	    collector->capture.info.max_rows < UNFOLDED_ROWS * (uint32_t)get_nprocs())
		return PACE_FREQUENT;
	return PACE_POLLING;
}

static void set_timers(struct live *live, uint64_t duration)
{
	const struct collector *collector = &live->collector;
	uint64_t now = monotonic_now();

	progress_start(&live->progress, live->query, duration);
	pace_start(&live->pace, choose_pace(collector), collector->capture.info.max_rows, now);
	live->began = now;
	live->ends = duration ? now + duration : NEVER;
	live->next_report = live->query->interval ? now + live->query->interval :
			    live->query->follow ? now : NEVER;
	live->next_drain = collector->name ? NEVER : pace_next(&live->pace, now);
	live->next_checkpoint = live->query->recording ? now + CHECKPOINT_PERIOD : NEVER;
	live->next_progress = live->progress.enabled && !live->query->follow ? now : NEVER;
}

static int start(struct live *live)
{
	const struct query *query = live->query;
	uint64_t duration = query->duration;
	struct capture capture;
	int named;

	if (query->dims & BIT(DIM_USER_STACK) && ustack_unavailable())
		return fail("%s", ustack_unavailable());
	if (session_open(&live->session, &query->settings, true))
		return -1;
	live->session.link.wants_ids = locks_want_ids(&query->filter.locks, query->without_addresses);
	named = find_named(live, &capture);
	if (named < 0)
		return -1;
	live->ended = (named || !(query->rows || query->stalls)) && !duration && !query->command &&
		      !is_repeated(query);
	if (live->ended && named)
		return collector_attach(&live->collector, &capture, false);
	if (live->ended) {
		collector_without_capture(&live->collector);
		return 0;
	}

	/* Fork before blocking signals, or the command would inherit the blocked mask. */
	if (query->command &&
	    workload_prepare(&live->workload, query->command, query->command_to_stderr))
		return -1;
	if (signals_catch(&live->signals))
		return -1;
	if (named ? collector_attach(&live->collector, &capture, !query->follow) :
		    collector_start(&live->collector, query->only_command ? live->workload.pid : 0))
		return -1;
	set_timers(live, named ? duration : temporary_duration(query));
	signals_read(&live->signals);
	return live->signals.received ? 0 : workload_start(&live->workload);
}

struct live *live_open(const struct query *query)
{
	struct live *live = xcalloc(1, sizeof(*live));

	live->query = query;
	live->signals.fd = -1;
	live->collector.session = &live->session;
	live->collector.query = query;
	if (!start(live))
		return live;
	live_close(live);
	return NULL;
}

int live_close(struct live *live)
{
	int status;

	progress_erase(&live->progress);
	session_close(&live->session);
	end_workload(live);
	collector_release(&live->collector);
	signals_release(&live->signals, !live->query->recording);
	status = live->workload.status;
	free(live);
	return status;
}

static int poll_or_drain(struct live *live, uint64_t now)
{
	struct collector *collector = &live->collector;
	bool due = now >= live->pace.drain_at;

	if (!due && collector_poll(collector))
		return -1;
	if (due || pace_is_filling(&live->pace, collector->capture.info.rows)) {
		if (collector_drain(collector))
			return -1;
		now = monotonic_now();
		pace_drained(&live->pace, collector->records, now);
	}
	live->next_drain = pace_next(&live->pace, now);
	return 0;
}

static int checkpoint(struct live *live, uint64_t began)
{
	int err = collector_checkpoint(&live->collector);
	uint64_t now = monotonic_now();

	live->next_checkpoint = now + MAX(CHECKPOINT_PERIOD, CHECKPOINT_REST * (now - began));
	return err;
}

static int run_timers(struct live *live, uint64_t now)
{
	if (now >= live->next_progress) {
		progress_show(&live->progress, now - live->began,
			      live->collector.name ? 0 : live->collector.waits);
		live->next_progress = now + PROGRESS_PERIOD;
	}
	if (now >= live->next_checkpoint && checkpoint(live, now))
		return -1;
	return now >= live->next_drain ? poll_or_drain(live, now) : 0;
}

/* Returns the descriptor that will bring news of stalls, or -1 if there is no need to wait. */
static int await_news(struct live *live)
{
	struct link *link = &live->session.link;
	uint64_t since = live->collector.stalls_read;
	int news;

	if (!live->query->follow || live->next_report != NEVER)
		return -1;
	/* If this fails, it is the next read that says why. */
	news = capture_await(link, since);
	if (!news)
		return mnl_socket_get_fd(link->socket);
	live->next_report = since + (news < 0 ? NSEC_PER_SEC : FOLLOW_PAUSE);
	return -1;
}

/* Returns whether the caller's @fd, or a signal handler, ended the sleep. */
static bool sleep_until_due(struct live *live, int fd)
{
	int news = await_news(live);
	uint64_t due = MIN(MIN(MIN(live->ends, live->next_report), live->next_checkpoint),
			   MIN(live->next_drain, live->next_progress));
	uint64_t now = monotonic_now(), ns = due - MIN(now, due);
	struct timespec timeout = { (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
	struct pollfd fds[] = {
		{ live->signals.fd, POLLIN, 0 }, { fd, POLLIN, 0 }, { news, POLLIN, 0 },
	};

	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) < 0)
		return true;
	if (fds[0].revents)
		signals_read(&live->signals);
	return fds[1].revents;
}

static bool is_over(struct live *live, uint64_t now)
{
	live->ended = live->ended || live->signals.received || now >= live->ends ||
		      (live->query->command && !workload_running(&live->workload));
	return live->ended;
}

enum live_event live_wait(struct live *live, int fd)
{
	uint64_t interval = live->query->interval;
	bool woken = false;

	/* Always poll before returning a report, so that signals are seen even when behind. */
	while (!live->ended && !live->signals.received && !woken) {
		uint64_t now;

		woken = sleep_until_due(live, fd);
		now = monotonic_now();
		if (is_over(live, now))
			break;
		if (now >= live->next_report) {
			live->next_report = !interval ? NEVER : now + interval -
					    (now - live->next_report) % interval;
			return LIVE_DUE;
		}
		if (run_timers(live, now)) {
			if (!collector_salvage(&live->collector))
				return LIVE_FAILED;
			live->ended = true;
		}
		woken = woken || gc_is_due();
	}
	return live->ended || live->signals.received ? LIVE_ENDED : LIVE_WOKEN;
}

int live_take(struct live *live, struct snapshot *snapshot)
{
	int result;

	progress_erase(&live->progress);
	live->reported = live->ended || live->signals.received;
	result = collector_take(&live->collector, snapshot, live->reported);
	if (!live->reported)
		return result;
	end_workload(live);
	/* From here on, another Ctrl-C may kill the program, unless that would lose a recording. */
	if (!live->query->recording && !is_repeated(live->query))
		signals_release(&live->signals, true);
	return result;
}

void live_gc(const struct live *live, struct intern_gc *gc)
{
	collector_keep(&live->collector, gc);
	gc_finish(gc);
}

int live_next(struct live *live, struct snapshot *snapshot)
{
	enum live_event event;

	if (live->reported)
		return collector_check_whole(&live->collector);
	do {
		if (gc_is_due())
			live_gc(live, &(struct intern_gc){});
		event = live_wait(live, -1);
	} while (event == LIVE_WOKEN);
	return event == LIVE_FAILED || live_take(live, snapshot) ? -1 : 1;
}
