/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a capture is for. Functions that fail record an error. */
#ifndef LOCKMON_QUERY_WORKLOAD_H
#define LOCKMON_QUERY_WORKLOAD_H

#include <signal.h>
#include <sys/types.h>

#include "util/util.h"

/* Zero is no workload, which is never running and has status 0. */
struct workload {
	pid_t pid;		/* 0 once it has been reaped */
	int status;		/* as a shell would give it */
	const char *name;
	int gate;		/* while @held */
	bool held;
};

/* Forks, and holds the child short of exec, so that a filter can name it first. */
int workload_prepare(struct workload *workload, char *const *argv, bool stdout_to_stderr);
/* Lets it go. Fails if the command could not be executed. */
int workload_release(struct workload *workload);
/* Reaps it if it has ended. */
bool workload_running(struct workload *workload);

/*
 * Sends @signal_number, unless 0, and gives it a moment to end. One that is
 * still held never runs. SIGCHLD must be blocked.
 */
void workload_stop(struct workload *workload, int signal_number);

#endif
