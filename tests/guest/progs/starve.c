// SPDX-License-Identifier: GPL-2.0
/*
 * starve NAME
 *
 * Starts a capture and reads the one called NAME, over and over, each time with
 * a later allocation made to fail. Prints how many attempts the module refused.
 * Needs a kernel with fault injection.
 *
 * build-flags: -lmnl
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "request.h"

/* A failure to talk at all exits with 1. */
enum outcome { COPED = 2, REFUSED, NOTHING_FAILED };

static struct channel channel;

static struct nlmsghdr *make_request(const char *name)
{
	struct nlmsghdr *message;

	if (!name) {
		message = begin_request(&channel, LOCKMON_CMD_START, 0);
		mnl_attr_put_u64(message, LOCKMON_A_DIMS, LOCKMON_DIM_ALL);
		mnl_attr_put_u32(message, LOCKMON_A_PIDS, getpid());
		return message;
	}
	message = begin_request(&channel, LOCKMON_CMD_READ, NLM_F_DUMP);
	mnl_attr_put_strz(message, LOCKMON_A_NAME, name);
	mnl_attr_put_u32(message, LOCKMON_A_READ_FLAGS, LOCKMON_READ_ALL & ~LOCKMON_READ_DRAIN);
	return message;
}

static enum outcome attempt(const char *name, unsigned int nth)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), error;
	struct nlmsghdr *message;
	char text[16];

	open_channel(&channel);
	message = make_request(name);
	if (write(control, text, snprintf(text, sizeof(text), "%u", nth)) < 0)
		abort();
	error = transact(&channel, message, NULL, NULL);
	if (pread(control, text, sizeof(text), 0) < 1 || pwrite(control, "0", 1, 0) != 1)
		abort();
	close(control);
	if (text[0] != '0')
		return NOTHING_FAILED;
	return error ? REFUSED : COPED;
}

static unsigned int count_refusals(const char *name)
{
	unsigned int refusals = 0;
	int status;

	/* Tables are thousands of like pages, so the steps grow. */
	for (unsigned int nth = 1;; nth += 1 + nth / 16) {
		if (!fork())
			_exit(attempt(name, nth));
		if (wait(&status) < 0 || !WIFEXITED(status))
			errx(1, "attempt %u broke down", nth);
		if (WEXITSTATUS(status) == NOTHING_FAILED)
			return refusals;
		refusals += WEXITSTATUS(status) == REFUSED;
	}
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: starve NAME");
	printf("%u\n", count_refusals(NULL) + count_refusals(argv[1]));
	return 0;
}
