/* SPDX-License-Identifier: GPL-2.0 */
/* The COMMAND that runs during a capture. Functions that fail record an error. */
#ifndef LOCKMON_QUERY_WORKLOAD_H
#define LOCKMON_QUERY_WORKLOAD_H

#include <signal.h>
#include <sys/types.h>

#include "util/util.h"

/* A zeroed struct means no command: it is never running, and its status is 0. */
struct workload {
	pid_t pid;		/* 0 once it has been reaped */
	int status;		/* the exit code, or 128 plus the signal */
	const char *name;
	int channel;		/* a socket that the child blocks on while @held */
	bool held;
};

/* Forks, but makes the child wait before exec, so that the capture can filter by its pid. */
int workload_prepare(struct workload *workload, char *const *argv, bool stdout_to_stderr);
/* Lets the child exec. Fails if the command could not be executed. */
int workload_start(struct workload *workload);
/* Reaps it if it has ended. */
bool workload_running(struct workload *workload);

/*
 * Sends @signal_number, unless it is 0, and waits up to two seconds for the command to
 * exit. A child that is still held exits without running the command. SIGCHLD must be
 * blocked.
 */
void workload_stop(struct workload *workload, int signal_number);

#endif
