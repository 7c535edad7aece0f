// SPDX-License-Identifier: GPL-2.0
/*
 * sleeper S|D|M
 *
 * Two threads wake each other through /dev/relay, and sleep interruptibly (S),
 * uninterruptibly (D) or for a mutex (M). Prints the nanoseconds that one sleep and one
 * wake-up take. Run it on one CPU. The threads are real-time, so that neither preempts the other.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 20000

static const char *state;

static void order(int relay, const char *text, size_t side)
{
	if (write(relay, text, side) < 0)
		err(1, "/dev/relay");
}

static void take_turns(size_t side)
{
	int relay = open("/dev/relay", O_WRONLY);

	for (int i = 0; i < ROUNDS; i++) {
		order(relay, state, side);
		if (*state != 'M')
			continue;
		/* The other thread finds the mutex locked, and then gets it before this one is back. */
		sched_yield();
		order(relay, "U", side);
		sched_yield();
	}
}

static void *partner(void *unused)
{
	take_turns(2);
	return unused;
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	struct sched_param param = { .sched_priority = 1 };
	pthread_t thread;
	long long start;

	if (argc != 2)
		errx(2, "usage: sleeper S|D|M");
	state = argv[1];
	if (sched_setscheduler(0, SCHED_FIFO, &param) || pthread_create(&thread, NULL, partner, NULL))
		errx(1, "cannot start a real-time thread");
	start = now();
	take_turns(1);
	pthread_join(thread, NULL);
	printf("%lld\n", (now() - start) / ROUNDS / 2);
	return 0;
}
