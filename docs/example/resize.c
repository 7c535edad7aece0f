// SPDX-License-Identifier: GPL-2.0
/*
 * The patient of docs/tutorial.md: worker threads that share no data and take
 * no lock of their own, yet wait for one another.
 *
 *	cc -O2 -g -pthread resize.c -o resize
 *	cc -O2 -g -pthread -DKEEP_SCRATCH resize.c -o resize-fixed
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORKERS		8
#define SECONDS		3
#define SCRATCH_BYTES	(64 * 1024)

static atomic_bool stopping;
static atomic_ulong images;

static unsigned char *map_scratch(void)
{
	unsigned char *scratch = mmap(NULL, SCRATCH_BYTES, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (scratch == MAP_FAILED)
		err(1, "mmap");
	return scratch;
}

#ifdef KEEP_SCRATCH
static unsigned char *get_scratch(void)
{
	static _Thread_local unsigned char *scratch;

	if (!scratch)
		scratch = map_scratch();
	return scratch;
}

static void put_scratch(unsigned char *scratch)
{
	(void)scratch;
}
#else
static unsigned char *get_scratch(void)
{
	return map_scratch();
}

static void put_scratch(unsigned char *scratch)
{
	munmap(scratch, SCRATCH_BYTES);
}
#endif

static void resize_image(void)
{
	unsigned char *scratch = get_scratch();

	memset(scratch, 0x80, SCRATCH_BYTES);
	for (size_t i = 0; i < SCRATCH_BYTES / 2; i++)
		scratch[i] = (scratch[2 * i] + scratch[2 * i + 1]) / 2;
	put_scratch(scratch);
}

static void *worker(void *unused)
{
	while (!stopping) {
		resize_image();
		images++;
	}
	return unused;
}

int main(void)
{
	pthread_t workers[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		if (pthread_create(&workers[i], NULL, worker, NULL))
			errx(1, "cannot start a thread");
	sleep(SECONDS);
	stopping = true;
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	printf("%lu images/s\n", images / SECONDS);
	return 0;
}
