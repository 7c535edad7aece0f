// SPDX-License-Identifier: GPL-2.0
/*
 * scans COUNT ADDRESS:SETTINGS...
 *
 * Scans COUNT times while threads come and go, and take the fixture's locks at random.
 * SETTINGS choose a lock, as in "type=rwsem:R". A thread is named after the lock that it is
 * about to take, so each wait that a scan finds can be checked. Prints how many waits had the
 * right lock, an unknown one and a wrong one.
 *
 * build-flags: -lmnl
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "order.h"
#include "request.h"

#define LINES		24
#define TURNS		6
#define NAME		"lock-"

static struct channel channel;
static unsigned long right, unknown, wrong;
static char **locks;
static int lock_count;

static void *take_turns(void *seed)
{
	char text[128];

	for (int turn = 0; turn < TURNS; turn++) {
		int lock = rand_r(seed) % lock_count;

		snprintf(text, sizeof(text), NAME "%d", lock);
		prctl(PR_SET_NAME, text);
		snprintf(text, sizeof(text), "free us=%d %s", rand_r(seed) % 8000,
			 strchr(locks[lock], ':') + 1);
		give_order(text);
	}
	return NULL;
}

static void *run_line(void *seed)
{
	pthread_t thread;

	while (!pthread_create(&thread, NULL, take_turns, seed))
		pthread_join(thread, NULL);
	errx(1, "cannot start a thread");
}

static const struct nlattr *member(const struct nlattr *nest, unsigned int type)
{
	const struct nlattr *each;

	mnl_attr_for_each_nested(each, nest) {
		if (mnl_attr_get_type(each) == type)
			return each;
	}
	return NULL;
}

static int check_wait(const struct nlmsghdr *reply, void *unused)
{
	const struct nlattr *record = mnl_nlmsg_get_payload_offset(reply, GENL_HDRLEN), *key, *address;
	const struct lockmon_actor *task;
	uint64_t found;

	(void)unused;
	if (mnl_attr_get_type(record) != LOCKMON_A_WAIT ||
	    1U << mnl_attr_get_u32(member(record, LOCKMON_R_TYPE)) & LOCKMON_SLEEP_TYPES)
		return MNL_CB_OK;
	key = member(record, LOCKMON_R_KEY);
	task = mnl_attr_get_payload(member(key, lockmon_dim_attr(LOCKMON_DIM_TASK)));
	address = member(key, lockmon_dim_attr(LOCKMON_DIM_ADDRESS));
	if (strncmp(task->comm, NAME, strlen(NAME)))
		return MNL_CB_OK;
	if (!address) {
		unknown++;
		return MNL_CB_OK;
	}
	found = mnl_attr_get_u64(address);
	/* Threads also wait for the kernel's own locks, as they start and end. */
	for (int lock = 0; lock < lock_count; lock++) {
		if (found != strtoull(locks[lock], NULL, 16))
			continue;
		if (found == strtoull(locks[atoi(task->comm + strlen(NAME))], NULL, 16))
			right++;
		else
			wrong++;
		break;
	}
	return MNL_CB_OK;
}

int main(int argc, char **argv)
{
	static unsigned int seeds[LINES];
	pthread_t thread;

	if (argc < 3)
		errx(2, "usage: scans COUNT ADDRESS:SETTINGS...");
	locks = argv + 2;
	lock_count = argc - 2;
	open_channel(&channel);
	for (unsigned int i = 0; i < LINES; i++) {
		seeds[i] = i;
		if (pthread_create(&thread, NULL, run_line, &seeds[i]))
			errx(1, "cannot start a thread");
	}
	/* On a slow kernel, the other threads would leave this one little time. */
	if (nice(-20) == -1)
		err(1, "nice");
	for (int left = atoi(argv[1]); left > 0; left--) {
		errno = transact(&channel, begin_request(&channel, LOCKMON_CMD_SCAN, NLM_F_DUMP),
				 check_wait, NULL);
		if (errno)
			err(1, "refused");
	}
	printf("%lu %lu %lu\n", right, unknown, wrong);
	return 0;
}
