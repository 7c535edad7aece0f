// SPDX-License-Identifier: GPL-2.0
/*
 * watcher DIRECTORY COUNT
 *
 * Fills DIRECTORY with COUNT negative dentries and says "ready". After a line on stdin, it adds
 * and removes an inotify watch, which walks them all, while three threads look up more names.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LOOKERS 3
#define WATCHES 10

static atomic_long names;

static void look_up_new_name(void)
{
	char name[32];

	snprintf(name, sizeof(name), "%ld", names++);
	if (!access(name, F_OK))
		errx(1, "%s exists", name);
}

static void *look(void *unused)
{
	prctl(PR_SET_NAME, "looker");
	do {
		look_up_new_name();
	} while (!usleep(200));
	return unused;
}

int main(int argc, char **argv)
{
	int watches = inotify_init();
	pthread_t thread;

	if (argc != 3 || chdir(argv[1]))
		errx(2, "usage: watcher DIRECTORY COUNT");
	while (names < atol(argv[2]))
		look_up_new_name();
	puts("ready");
	fflush(stdout);
	getchar();
	for (int i = 0; i < LOOKERS; i++) {
		if (pthread_create(&thread, NULL, look, NULL))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < WATCHES; i++) {
		if (inotify_rm_watch(watches, inotify_add_watch(watches, ".", IN_OPEN)))
			err(1, "inotify");
		usleep(5000);
	}
	return 0;
}
