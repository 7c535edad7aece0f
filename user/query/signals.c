// SPDX-License-Identifier: GPL-2.0
#include "query/signals.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "util/error.h"

#define CHECK_SECONDS 1

/* For on_alarm(). The main thread writes it only while no alarm is set. */
static struct {
	sigset_t stops;
	int fd;
	pid_t command;
	int request;		/* a request to stop that an earlier check saw, or 0 */
} watched;

static void add_unless_ignored(sigset_t *set, int number)
{
	struct sigaction action;

	if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
		sigaddset(set, number);
}

int signals_catch(struct signals *signals)
{
	sigset_t caught;

	sigemptyset(&signals->stops);
	sigaddset(&signals->stops, SIGINT);
	sigaddset(&signals->stops, SIGTERM);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	add_unless_ignored(&signals->stops, SIGHUP);
	add_unless_ignored(&signals->stops, SIGQUIT);
	caught = signals->stops;
	sigaddset(&caught, SIGCHLD);
	signals->fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return fail("cannot catch signals: %m");
	sigaddset(&caught, SIGPIPE);
	sigprocmask(SIG_BLOCK, &caught, &signals->old_mask);
	return 0;
}

void signals_read(struct signals *signals)
{
	struct signalfd_siginfo info;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		signals->received = (int)info.ssi_signo;
		/* Ctrl-C goes to the whole process group, but a hang-up may reach only us. */
		signals->to_forward = info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP ?
				      0 : signals->received;
	}
}

void signals_release(struct signals *signals, bool keep_pipe)
{
	sigset_t broken_pipe;

	if (signals->fd < 0)
		return;
	/* One stop request may arrive twice, for the process and its group. Drop the repeat. */
	signals_read(signals);
	close(signals->fd);
	signals->fd = -1;
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	if (!keep_pipe)
		sigtimedwait(&broken_pipe, NULL, &(struct timespec){});
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

static bool is_full(int fd)
{
	return !poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, 0);
}

static void die_by(int number)
{
	sigset_t one;

	signal(number, SIG_DFL);
	raise(number);
	sigemptyset(&one);
	sigaddset(&one, number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
}

static void on_alarm(int unused)
{
	int cause = errno;
	sigset_t pending;

	if (watched.request && (is_full(watched.fd) || is_full(STDERR_FILENO))) {
		if (watched.command)
			kill(watched.command, watched.request);
		die_by(watched.request);
	}
	sigpending(&pending);
	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&watched.stops, number) > 0 && sigismember(&pending, number) > 0)
			watched.request = number;
	}
	alarm(CHECK_SECONDS);
	errno = cause;
}

void signals_begin_output(const struct signals *signals, int fd, pid_t command, int earlier)
{
	watched.stops = signals->stops;
	watched.fd = fd;
	watched.command = command;
	watched.request = earlier;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm, .sa_flags = SA_RESTART },
		  NULL);
	alarm(earlier ? 2 * CHECK_SECONDS : CHECK_SECONDS);
}

void signals_end_output(void)
{
	alarm(0);
}
