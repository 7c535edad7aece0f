// SPDX-License-Identifier: GPL-2.0
/* Makes one real wait, inside a recv() on a UNIX stream socket. */
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>

#include "order.h"

static int pair[2];

static void *hold_socket(void *unused)
{
	char order[64];

	snprintf(order, sizeof(order), "hold lock=iolock fd=%d", pair[0]);
	give_order(order);
	return unused;
}

static char main_thread_state(void)
{
	FILE *file = fopen("/proc/self/stat", "r");
	char state;

	if (!file || fscanf(file, "%*d %*s %c", &state) != 1)
		err(1, "/proc/self/stat");
	fclose(file);
	return state;
}

/* Of all that the main thread does from here, only the mutex is uninterruptible. */
static void *release_when_blocked(void *unused)
{
	while (main_thread_state() != 'D')
		usleep(1000);
	give_order("release");
	return unused;
}

int main(void)
{
	pthread_t holder, releaser;
	char byte = 0;

	/* The first exchange leaves no page to be faulted in for the second. */
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) || write(pair[1], "ab", 2) != 2 ||
	    recv(pair[0], &byte, 1, 0) != 1)
		err(1, "socket");
	if (pthread_create(&holder, NULL, hold_socket, NULL))
		errx(1, "cannot start a thread");
	give_order("await");
	if (pthread_create(&releaser, NULL, release_when_blocked, NULL))
		errx(1, "cannot start a thread");
	if (recv(pair[0], &byte, 1, 0) != 1)
		err(1, "recv");
	pthread_join(holder, NULL);
	return 0;
}
