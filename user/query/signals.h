/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Catches the signals that ask the program to stop, so that a capture can first report and end
 * its command. They are blocked, and read from a descriptor. SIGPIPE is blocked too, so that a
 * write to a closed pipe fails, and the signal comes only once they are released.
 *
 * Only the main thread may use this, and only one struct signals at a time.
 */
#ifndef LOCKMON_QUERY_SIGNALS_H
#define LOCKMON_QUERY_SIGNALS_H

#include <signal.h>

#include "util/util.h"

/* Set @fd to -1, and zero the rest. */
struct signals {
	int fd;			/* readable after a request to stop, or SIGCHLD */
	int received;		/* the last signal that asked to stop, or 0 */
	int to_forward;		/* the same, or 0 if the command has had it too */
	sigset_t stops;
	sigset_t old_mask;
};

/* Returns 0, or -1 with an error. */
int signals_catch(struct signals *signals);
/* Updates ->received and ->to_forward. It does not block. */
void signals_read(struct signals *signals);
/* Lets signals kill the program again. Unless @keep_pipe, a SIGPIPE that is due is dropped. */
void signals_release(struct signals *signals, bool keep_pipe);

/*
 * A write to a full pipe or a stopped terminal cannot see blocked signals. Between these calls,
 * if @fd or stderr is still full a second or two after a request to stop, that signal is sent
 * to @command, unless it is 0, and then kills the program. @earlier is a request that has been
 * read already and still counts, or 0.
 */
void signals_begin_output(const struct signals *signals, int fd, pid_t command, int earlier);
void signals_end_output(void);

#endif
