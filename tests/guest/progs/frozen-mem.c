// SPDX-License-Identifier: GPL-2.0
/*
 * frozen-mem FILE
 *
 * Maps FILE and says "ready". After a line on stdin, the thread "writer" writes to the mapping
 * through /proc/self/mem, which holds mmap_lock for reading. After another, "mapper" calls mmap.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAGE 4096

static sem_t may_write, may_map;
static char *mapping;

static void *write_mapping(void *unused)
{
	int memory = open("/proc/self/mem", O_RDWR);

	prctl(PR_SET_NAME, "writer");
	sem_wait(&may_write);
	if (pwrite(memory, "x", 1, (off_t)(uintptr_t)mapping) != 1)
		err(1, "/proc/self/mem");
	return unused;
}

static void *map_more(void *unused)
{
	prctl(PR_SET_NAME, "mapper");
	sem_wait(&may_map);
	if (munmap(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE))
		err(1, "mmap");
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t writer, mapper;

	if (argc != 2)
		errx(2, "usage: frozen-mem FILE");
	mapping = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
	if (mapping == MAP_FAILED)
		err(1, "%s", argv[1]);
	sem_init(&may_write, 0, 0);
	sem_init(&may_map, 0, 0);
	if (pthread_create(&writer, NULL, write_mapping, NULL) ||
	    pthread_create(&mapper, NULL, map_more, NULL))
		errx(1, "cannot start a thread");
	puts("ready");
	fflush(stdout);
	getchar();
	sem_post(&may_write);
	getchar();
	sem_post(&may_map);
	return pthread_join(writer, NULL) || pthread_join(mapper, NULL);
}
