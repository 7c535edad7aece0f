// SPDX-License-Identifier: GPL-2.0
#include "query/live.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "query/collector.h"
#include "query/pace.h"
#include "query/progress.h"
#include "query/workload.h"
#include "util/clock.h"
#include "util/error.h"

#define NEVER			UINT64_MAX
#define FALLBACK_SECONDS	5
/* With --follow, a flood of stalls is read no more often than this. */
#define FOLLOW_PAUSE		(200 * NSEC_PER_MSEC)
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
	uint64_t next_progress;

	int signals;			/* a signalfd, or -1 */
	sigset_t old_mask;
	int to_forward;			/* a signal to forward to the command, or 0 */
	bool interrupted;
	bool ended;
	bool reported;			/* the last snapshot has been taken */
};

static int catch_signals(struct live *live)
{
	sigset_t caught;

	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGCHLD);
	live->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (live->signals < 0)
		return fail("cannot catch signals: %m");
	sigprocmask(SIG_BLOCK, &caught, &live->old_mask);
	return 0;
}

static void read_signals(struct live *live)
{
	struct signalfd_siginfo info;

	while (read(live->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		live->interrupted = true;
		/* Ctrl-C goes to the whole process group, so the command has it already. */
		live->to_forward = info.ssi_code == SI_KERNEL ? 0 : (int)info.ssi_signo;
	}
}

/* Stops the command and unblocks signals, so that another Ctrl-C kills the program. */
static void end_workload(struct live *live)
{
	bool cut_short;

	if (live->signals < 0)
		return;
	cut_short = !live->interrupted && workload_running(&live->workload);
	workload_stop(&live->workload, cut_short ? SIGTERM : live->to_forward);
	if (cut_short)
		live->workload.status = 0;
	/* One stop request may arrive twice, for the process and its group. Drop the repeat. */
	read_signals(live);
	close(live->signals);
	live->signals = -1;
	sigprocmask(SIG_SETMASK, &live->old_mask, NULL);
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

	if (query->duration || query->command || query->until_signal || query->interval ||
	    query->follow)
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
	named = find_named(live, &capture);
	if (named < 0)
		return -1;
	live->ended = (named || !(query->rows || query->stalls)) && !duration && !query->command &&
		      !query->interval && !query->follow;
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
	if (catch_signals(live))
		return -1;
	if (named ? collector_attach(&live->collector, &capture, !query->follow) :
		    collector_start(&live->collector, query->only_command ? live->workload.pid : 0))
		return -1;
	set_timers(live, named ? duration : temporary_duration(query));
	read_signals(live);
	return live->interrupted ? 0 : workload_start(&live->workload);
}

struct live *live_open(const struct query *query)
{
	struct live *live = xcalloc(1, sizeof(*live));

	live->query = query;
	live->signals = -1;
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

static int run_timers(struct live *live, uint64_t now)
{
	if (now >= live->next_progress) {
		progress_show(&live->progress, now - live->began,
			      live->collector.name ? 0 : live->collector.waits);
		live->next_progress = now + PROGRESS_PERIOD;
	}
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
	uint64_t due = MIN(MIN(live->ends, live->next_report),
			   MIN(live->next_drain, live->next_progress));
	uint64_t now = monotonic_now(), ns = due - MIN(now, due);
	struct timespec timeout = { (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
	struct pollfd fds[] = { { live->signals, POLLIN, 0 }, { fd, POLLIN, 0 }, { news, POLLIN, 0 } };

	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) < 0)
		return true;
	if (fds[0].revents)
		read_signals(live);
	return fds[1].revents;
}

static bool is_over(struct live *live, uint64_t now)
{
	live->ended = live->ended || live->interrupted || now >= live->ends ||
		      (live->query->command && !workload_running(&live->workload));
	return live->ended;
}

enum live_event live_wait(struct live *live, int fd)
{
	uint64_t interval = live->query->interval;
	bool woken = false;

	/* Always poll before returning a report, so that signals are seen even when behind. */
	while (!live->ended && !live->interrupted && !woken) {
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
		if (run_timers(live, now))
			return LIVE_FAILED;
		woken = woken || gc_is_due();
	}
	return live->ended || live->interrupted ? LIVE_ENDED : LIVE_WOKEN;
}

int live_take(struct live *live, struct snapshot *snapshot)
{
	int result;

	progress_erase(&live->progress);
	live->reported = live->ended || live->interrupted;
	result = collector_take(&live->collector, snapshot, live->reported);
	if (live->reported)
		end_workload(live);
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
		return 0;
	do {
		if (gc_is_due())
			live_gc(live, &(struct intern_gc){});
		event = live_wait(live, -1);
	} while (event == LIVE_WOKEN);
	return event == LIVE_FAILED || live_take(live, snapshot) ? -1 : 1;
}
