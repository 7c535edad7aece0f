// SPDX-License-Identifier: GPL-2.0
/* Eight threads write to one TCP socket, on the loopback interface, while another reads. */
#include <err.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#define WRITERS	8
#define WRITES	200
#define SIZE	32768

static int sender;

static void *send_all(void *unused)
{
	static const char zeros[SIZE];

	for (int i = 0; i < WRITES; i++) {
		if (write(sender, zeros, SIZE) != SIZE)
			err(1, "write");
	}
	return unused;
}

int main(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0), receiver;
	struct sockaddr *generic = (struct sockaddr *)&address;
	socklen_t length = sizeof(address);
	static char buffer[SIZE];
	pthread_t thread;

	sender = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, generic, length) || listen(listener, 1) ||
	    getsockname(listener, generic, &length) || connect(sender, generic, length))
		err(1, "cannot connect");
	receiver = accept(listener, NULL, NULL);
	for (int i = 0; i < WRITERS; i++) {
		if (pthread_create(&thread, NULL, send_all, NULL))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < WRITERS * WRITES; i++) {
		if (recv(receiver, buffer, SIZE, MSG_WAITALL) != SIZE)
			err(1, "recv");
	}
	return 0;
}
