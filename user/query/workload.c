// SPDX-License-Identifier: GPL-2.0
#include "query/workload.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"

#define GRACE_NS		(2 * NSEC_PER_SEC)
#define STATUS_NOT_RUN		127
#define STATUS_SIGNALLED	128

static _Noreturn void run_child(int channel, char *const *argv, bool stdout_to_stderr)
{
	char go;
	int error;

	if (read(channel, &go, sizeof(go)) == sizeof(go)) {
		if (!stdout_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
			execvp(argv[0], argv);
		error = errno;
		send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_RUN);
}

int workload_prepare(struct workload *workload, char *const *argv, bool stdout_to_stderr)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start '%s': %m", argv[0]);
	/* We may have inherited SIG_IGN, and then the kernel would discard the exit status. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_child(ends[1], argv, stdout_to_stderr);
	}
	if (pid < 0) {
		fail("cannot start '%s': %m", argv[0]);
		close(ends[0]);
	} else {
		*workload = (struct workload){
			.pid = pid, .name = argv[0], .channel = ends[0], .held = true
		};
	}
	close(ends[1]);
	return pid < 0 ? -1 : 0;
}

int workload_start(struct workload *workload)
{
	ssize_t length;
	int error;

	if (!workload->held)
		return 0;
	send(workload->channel, "", 1, MSG_NOSIGNAL);
	/* A successful exec closes the other end. */
	length = TEMP_FAILURE_RETRY(read(workload->channel, &error, sizeof(error)));
	close(workload->channel);
	workload->held = false;
	if (length != sizeof(error))
		return 0;
	errno = error;
	return fail("cannot run '%s': %m", workload->name);
}

bool workload_running(struct workload *workload)
{
	int status;

	if (workload->pid && waitpid(workload->pid, &status, WNOHANG) == workload->pid) {
		workload->pid = 0;
		workload->status = WIFEXITED(status) ? WEXITSTATUS(status) :
						       STATUS_SIGNALLED + WTERMSIG(status);
	}
	return workload->pid;
}

void workload_stop(struct workload *workload, int signal_number)
{
	uint64_t deadline = monotonic_now() + GRACE_NS;
	sigset_t child;

	if (signal_number && workload_running(workload))
		kill(workload->pid, signal_number);
	if (workload->held) {
		close(workload->channel);
		workload->held = false;
	}

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	while (workload_running(workload) && monotonic_now() < deadline)
		sigtimedwait(&child, NULL, &(struct timespec){ .tv_nsec = 100 * NSEC_PER_MSEC });
	if (workload->pid) {
		notice("'%s' (pid %d) did not end when told to, and is left running",
		       workload->name, workload->pid);
		workload->status = STATUS_SIGNALLED + (signal_number ?: SIGINT);
		workload->pid = 0;
	}
}
