/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ORDER_H
#define ORDER_H

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Has the fixture module carry out @order in this thread, or exits. */
static inline void give_order(const char *order)
{
	int fd = open("/proc/lockfix", O_WRONLY);

	if (fd < 0 || write(fd, order, strlen(order)) < 0)
		err(1, "/proc/lockfix: %s", order);
	close(fd);
}

#endif
