// SPDX-License-Identifier: GPL-2.0
/*
 * threads EARLY LATE ORDER
 *
 * Starts EARLY threads and prints their ids. After a line on stdin, it starts
 * LATE more threads and LATE child processes. Each of them all then gives ORDER
 * to the fixture, one at a time.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "order.h"

#define MAX_THREADS 16

struct worker {
	pthread_t thread;
	pid_t id;
	sem_t ready, go;
};

static const char *order;

static void *work(void *data)
{
	struct worker *worker = data;

	prctl(PR_SET_NAME, "worker");
	worker->id = gettid();
	sem_post(&worker->ready);
	sem_wait(&worker->go);
	give_order(order);
	return NULL;
}

static void start(struct worker *worker)
{
	sem_init(&worker->ready, 0, 0);
	sem_init(&worker->go, 0, 0);
	if (pthread_create(&worker->thread, NULL, work, worker))
		errx(1, "pthread_create failed");
	sem_wait(&worker->ready);
}

static void finish(struct worker *worker)
{
	sem_post(&worker->go);
	pthread_join(worker->thread, NULL);
}

static bool run_child(void)
{
	int status;

	if (!fork()) {
		give_order(order);
		_exit(0);
	}
	return wait(&status) > 0 && !status;
}

int main(int argc, char **argv)
{
	struct worker workers[MAX_THREADS];
	int early, late;

	if (argc != 4 || atoi(argv[1]) > MAX_THREADS)
		errx(2, "usage: threads EARLY LATE ORDER");
	early = atoi(argv[1]);
	late = atoi(argv[2]);
	order = argv[3];

	for (int i = 0; i < early; i++) {
		start(&workers[i]);
		printf("%d ", workers[i].id);
	}
	putchar('\n');
	fflush(stdout);
	getchar();

	for (int i = 0; i < early; i++)
		finish(&workers[i]);
	for (int i = 0; i < late; i++) {
		start(&workers[0]);
		finish(&workers[0]);
		if (!run_child())
			errx(1, "a child failed");
	}
	return 0;
}
