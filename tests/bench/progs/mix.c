// SPDX-License-Identifier: GPL-2.0
/*
 * mix MILLISECONDS LOAD...
 *
 * Makes real lock waits on a single CPU. One thread takes steps of the loads in
 * random order. Real-time threads keep waking up to take the same step, and
 * wait for it whenever they have preempted it inside a lock.
 */
#include <pthread.h>

#include "loads.h"

#define MAX_LOADS 32
#define INTRUDERS 3
#define SLOW_STEP_RARITY 128
#define LONGEST_NAP_US 200

static const struct load *chosen[MAX_LOADS];
static const struct load *_Atomic in_progress;
static _Atomic unsigned long steps;
static int nr_chosen;

static void *stay_busy(void *unused __attribute__((unused)))
{
	unsigned int seed = 1;

	for (;;) {
		const struct load *load = chosen[rand_r(&seed) % nr_chosen];

		if (load->slow && rand_r(&seed) % SLOW_STEP_RARITY)
			continue;
		in_progress = load;
		steps++;
		load->step();
	}
	return NULL;
}

static void *intrude(void *unused __attribute__((unused)))
{
	unsigned int seed = gettid() - getpid();
	unsigned long joined = 0;

	for (;;) {
		usleep(rand_r(&seed) % LONGEST_NAP_US);
		/* Joining a long step again and again would starve it. */
		if (joined == steps)
			continue;
		joined = steps;
		in_progress->step();
	}
	return NULL;
}

/* Threads started afterwards inherit this. */
static void become_real_time(int priority)
{
	struct sched_param param = { .sched_priority = priority };

	must(sched_setscheduler(0, SCHED_FIFO, &param), "sched_setscheduler");
}

static void start_thread(void *(*body)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, body, NULL))
		errx(1, "cannot start a thread");
}

int main(int argc, char **argv)
{
	if (argc < 3 || argc > MAX_LOADS)
		errx(2, "usage: mix MILLISECONDS LOAD...");
	for (int i = 2; i < argc; i++)
		chosen[nr_chosen++] = find_load(argv[i]);
	in_progress = chosen[0];
	open_shared_files();

	start_thread(stay_busy);
	become_real_time(2);
	for (int i = 0; i < INTRUDERS; i++)
		start_thread(intrude);
	become_real_time(3);
	usleep(atol(argv[1]) * 1000);
	return 0;
}
