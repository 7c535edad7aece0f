// SPDX-License-Identifier: GPL-2.0
/*
 * rate MILLISECONDS THREADS LOAD
 *
 * Runs the threads flat out, each bound to a CPU in turn, and prints their
 * steps per second: the median of short slices, which a stall does not move.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "loads.h"

#define MAX_THREADS 64
#define SLICES 21

struct racer {
	_Alignas(128) atomic_ulong steps;
};

static const struct load *chosen;
static struct racer racers[MAX_THREADS];

static void *race(void *data)
{
	struct racer *self = data;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET((self - racers) % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
	for (unsigned long steps = 1;; steps++) {
		chosen->step();
		atomic_store_explicit(&self->steps, steps, memory_order_relaxed);
	}
	return NULL;
}

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static unsigned long steps_so_far(void)
{
	unsigned long sum = 0;

	for (int i = 0; i < MAX_THREADS; i++)
		sum += racers[i].steps;
	return sum;
}

static int compare_rates(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
	double rates[SLICES];
	pthread_t thread;

	if (argc != 4 || atoi(argv[2]) > MAX_THREADS)
		errx(2, "usage: rate MILLISECONDS THREADS LOAD");
	chosen = find_load(argv[3]);
	open_shared_files();
	for (int i = 0; i < atoi(argv[2]); i++) {
		if (pthread_create(&thread, NULL, race, &racers[i]))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < SLICES; i++) {
		unsigned long steps = steps_so_far();
		double start = seconds_now();

		usleep(atol(argv[1]) * 1000 / SLICES);
		rates[i] = (steps_so_far() - steps) / (seconds_now() - start);
	}
	qsort(rates, SLICES, sizeof(*rates), compare_rates);
	printf("%.0f\n", rates[SLICES / 2]);
	return 0;
}
