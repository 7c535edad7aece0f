// SPDX-License-Identifier: GPL-2.0
/*
 * race sigaction|mmap|faults|messages SECONDS
 *
 * Real contention, from ordinary system calls. "messages" has groups of
 * processes in which every sender writes to every receiver's socket.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define THREADS 6
#define GROUPS 2
#define GROUP_SIZE 10
#define MESSAGE_BYTES 100
#define MAP_BYTES (64 * 1024)

static void *set_handlers(void *unused)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	while (!sigaction(SIGUSR1, &ignore, NULL))
		continue;
	err(1, "sigaction");
	return unused;
}

static void *map_memory(void *unused)
{
	void *map;

	do {
		map = mmap(NULL, MAP_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	} while (map != MAP_FAILED && !munmap(map, MAP_BYTES));
	err(1, "mmap");
	return unused;
}

/* A change of protection has to wait for the other threads' faults in the same mapping. */
static void *fault_and_protect(void *unused)
{
	static char shared[MAP_BYTES] __attribute__((aligned(MAP_BYTES)));

	for (unsigned int round = 0; !madvise(shared, MAP_BYTES, MADV_DONTNEED); round++) {
		memset(shared, 1, MAP_BYTES);
		if (mprotect(shared, MAP_BYTES, PROT_READ | PROT_WRITE | (round % 2 ? PROT_EXEC : 0)))
			break;
	}
	err(1, "cannot change the mapping");
	return unused;
}

static void start_threads(void *(*work)(void *))
{
	pthread_t thread;

	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&thread, NULL, work, NULL))
			errx(1, "cannot start a thread");
	}
}

/* Returns 1 in a child that will die with its parent, and 0 in the parent. */
static int in_new_child(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	return !child && !prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_group(void)
{
	char message[MESSAGE_BYTES] = "";
	int pairs[GROUP_SIZE][2];

	for (int i = 0; i < GROUP_SIZE; i++) {
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]))
			err(1, "socketpair");
		if (!in_new_child())
			continue;
		while (read(pairs[i][0], message, sizeof(message)) > 0)
			continue;
		_exit(0);
	}
	for (int i = 0; i < GROUP_SIZE; i++) {
		unsigned int to = 0;

		if (!in_new_child())
			continue;
		while (write(pairs[to++ / 20 % GROUP_SIZE][1], message, sizeof(message)) > 0)
			continue;
		_exit(0);
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: race sigaction|mmap|faults|messages SECONDS");
	if (!strcmp(argv[1], "sigaction")) {
		start_threads(set_handlers);
	} else if (!strcmp(argv[1], "mmap")) {
		start_threads(map_memory);
	} else if (!strcmp(argv[1], "faults")) {
		start_threads(fault_and_protect);
	} else if (!strcmp(argv[1], "messages")) {
		for (int i = 0; i < GROUPS; i++)
			start_group();
	} else {
		errx(2, "no race called '%s'", argv[1]);
	}
	usleep(atof(argv[2]) * 1000000);
	return 0;
}
