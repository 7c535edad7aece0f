// SPDX-License-Identifier: GPL-2.0
/*
 * futex-storm THREADS SECONDS
 *
 * All threads wait on and wake one futex, and every millisecond move on to another. So they
 * contend for many of the kernel's buckets, and for each other's run queues.
 */
#include <err.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FUTEXES 65536

static int words[FUTEXES];

static void *storm(void *first)
{
	for (uintptr_t round = (uintptr_t)first;; round++) {
		struct timespec now, patience = { .tv_nsec = 200000 };
		int *word;

		clock_gettime(CLOCK_MONOTONIC, &now);
		word = &words[(now.tv_sec * 1000 + now.tv_nsec / 1000000) % FUTEXES];
		/* A wait for the wrong value takes the bucket's lock, and returns at once. */
		syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, round % 64, &patience);
		syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 4);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 3)
		errx(2, "usage: futex-storm THREADS SECONDS");
	for (long i = 0; i < atoi(argv[1]); i++)
		if (pthread_create(&thread, NULL, storm, (void *)i))
			errx(1, "cannot start a thread");
	sleep(atoi(argv[2]));
	return 0;
}
