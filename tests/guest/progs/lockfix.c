// SPDX-License-Identifier: GPL-2.0
/*
 * lockfix [-n TASK_NAME] [-s] ORDER [, ORDER]...
 *
 * Gives orders to the fixture module. With -s, descriptor 0 is a UNIX socket.
 */
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "order.h"

int main(int argc, char **argv)
{
	char order[256];
	size_t length = 0;
	int option;

	while ((option = getopt(argc, argv, "+n:s")) != -1) {
		if (option == '?')
			return 2;
		if (option == 'n' && prctl(PR_SET_NAME, optarg))
			err(1, "prctl");
		if (option == 's' && dup2(socket(AF_UNIX, SOCK_STREAM, 0), 0))
			err(1, "socket");
	}
	for (int i = optind; i <= argc; i++) {
		if (i < argc && strcmp(argv[i], ",")) {
			length += snprintf(order + length, sizeof(order) - length, "%s ", argv[i]);
			if (length >= sizeof(order))
				errx(2, "the order is too long");
		} else if (length) {
			give_order(order);
			length = 0;
		}
	}
	return 0;
}
