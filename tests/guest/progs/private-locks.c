// SPDX-License-Identifier: GPL-2.0
/*
 * private-locks CGROUP_DIRECTORY
 *
 * Contends, until it is killed, for locks in structures that are private to the
 * kernel: a futex bucket's, an eventpoll's and a kernfs root's. Each is taken by
 * several paths. All threads move from one load to the next together. It leaves
 * a cgroup called private-locks behind.
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define THREADS 6
#define TURN_NS 200000000

static int epoll_fd;
static uint32_t word, pi_word;

static void futex(uint32_t *address, int op, uint32_t value, unsigned long more)
{
	syscall(SYS_futex, address, op, value, more, address, 0);
}

static void use_futexes(void)
{
	futex(&word, FUTEX_WAIT, 1, 0);
	futex(&word, FUTEX_REQUEUE, 1, 1);
	futex(&word, FUTEX_WAKE_OP, 1, 1);
}

static void use_pi_futex(void)
{
	futex(&pi_word, FUTEX_LOCK_PI, 0, 0);
	futex(&pi_word, FUTEX_UNLOCK_PI, 0, 0);
}

static void use_epoll(int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event);
	for (int i = 0; i < 20; i++)
		eventfd_write(fd, 1);
	epoll_ctl(epoll_fd, EPOLL_CTL_MOD, fd, &event);
	epoll_wait(epoll_fd, &event, 1, 0);
	epoll_ctl(epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

/* Signalling a descriptor takes the eventpoll's spinlock, but not its mutex. */
static void signal_epoll(int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event);
	for (int i = 0; i < 200; i++)
		eventfd_write(fd, 1);
}

static void use_kernfs(uintptr_t thread)
{
	char entries[4096];
	int fd;

	/* In the directory that is being read, this would wait for the inode's lock instead. */
	if (!thread) {
		mkdir("private-locks/child", 0700);
		rmdir("private-locks/child");
		return;
	}
	fd = open(".", O_RDONLY | O_DIRECTORY);
	if (fd < 0)
		err(1, "open");
	getdents64(fd, entries, sizeof(entries));
	close(fd);
}

static void *contend(void *number)
{
	uintptr_t thread = (uintptr_t)number;
	int fd = eventfd(0, 0);
	struct timespec now;

	while (fd >= 0 && !clock_gettime(CLOCK_MONOTONIC, &now)) {
		int turn = now.tv_nsec / TURN_NS;

		if (turn == 0)
			use_futexes();
		else if (turn == 1)
			use_pi_futex();
		else if (turn == 2)
			use_kernfs(thread);
		else if (thread < 2)
			use_epoll(fd);
		else
			signal_epoll(fd);
	}
	err(1, "eventfd");
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: private-locks CGROUP_DIRECTORY");
	epoll_fd = epoll_create1(0);
	if (epoll_fd < 0 || chdir(argv[1]) || mkdir("private-locks", 0700))
		err(1, "cannot start");
	for (uintptr_t i = 0; i < THREADS; i++) {
		if (pthread_create(&thread, NULL, contend, (void *)i))
			errx(1, "cannot start a thread");
	}
	pause();
	return 0;
}
