// SPDX-License-Identifier: GPL-2.0
/*
 * park WAITERS COMMAND...
 *
 * Runs COMMAND while that many threads wait for one kernel mutex: the position
 * lock of /proc/kmsg, whose holder sleeps until the kernel says something. If
 * WAITERS is negative, the threads are idle instead.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE 65536

static int log_fd;

static void *read_log(void *unused __attribute__((unused)))
{
	char text[4096];

	while (read(log_fd, text, sizeof(text)) >= 0)
		;
	err(1, "read");
}

static void *idle(void *unused __attribute__((unused)))
{
	pause();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t small_stack;
	pthread_t thread;
	pid_t child;
	int status;

	if (argc < 3)
		errx(2, "usage: park WAITERS COMMAND...");
	log_fd = open("/proc/kmsg", O_RDONLY | O_CLOEXEC);
	if (log_fd < 0)
		err(1, "/proc/kmsg");
	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, STACK_SIZE);
	for (int i = 0; i <= abs(atoi(argv[1])); i++) {
		if (pthread_create(&thread, &small_stack, *argv[1] == '-' ? idle : read_log, NULL))
			errx(1, "cannot start thread %d", i);
	}
	sleep(1);
	if (posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) ||
	    waitpid(child, &status, 0) < 0)
		errx(1, "cannot run %s", argv[2]);
	return status != 0;
}
