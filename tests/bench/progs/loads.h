/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ordinary system calls that meet on a kernel lock when threads of one process
 * make them together. Files are made in the current directory.
 */
#ifndef BENCH_LOADS_H
#define BENCH_LOADS_H

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096
#define MAPPED_PAGES 4
#define MANY_FILES 4096

struct load {
	const char *name;
	void (*step)(void);
	bool slow;
};

static int file_fd, maps_fd, epoll_fd, pipe_fds[2], socket_fds[2];
static __thread char buffer[PAGE];

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void open_shared_files(void)
{
	file_fd = must(open(".", O_TMPFILE | O_RDWR, 0600), "open");
	must(write(file_fd, buffer, PAGE), "write");
	maps_fd = must(open("/proc/self/maps", O_RDONLY), "open");
	epoll_fd = must(epoll_create1(0), "epoll_create1");
	must(pipe(pipe_fds), "pipe");
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, socket_fds), "socketpair");
}

/* mmap_lock, from system calls and page faults. */
static void step_mmap(void)
{
	char *map = mmap(NULL, MAPPED_PAGES * PAGE, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map == MAP_FAILED)
		err(1, "mmap");
	for (int page = 0; page < MAPPED_PAGES; page++)
		map[page * PAGE] = 1;
	must(mprotect(map, PAGE, PROT_READ), "mprotect");
	must(munmap(map, MAPPED_PAGES * PAGE), "munmap");
}

/* A directory's rwsem. */
static void step_dir(void)
{
	snprintf(buffer, sizeof(buffer), "file-%d", gettid());
	close(must(creat(buffer, 0600), "creat"));
	must(unlink(buffer), "unlink");
}

/* One mutex: the position of a shared file. */
static void step_fpos(void)
{
	must(lseek(file_fd, 0, SEEK_SET), "lseek");
	must(read(file_fd, buffer, 256), "read");
}

/* Thousands of such mutexes, as the file changes every 100 us. */
static void step_files(void)
{
	static _Atomic int fds[MANY_FILES];
	struct timespec now;
	int turn;

	clock_gettime(CLOCK_MONOTONIC, &now);
	turn = now.tv_nsec / 100000 % MANY_FILES;
	if (!fds[turn])
		fds[turn] = must(open("/proc/self/exe", O_RDONLY), "open");
	must(lseek(fds[turn], 0, SEEK_SET), "lseek");
	must(read(fds[turn], buffer, PAGE), "read");
}

/* One rwsem, taken for writing: a file's. */
static void step_write(void)
{
	must(pwrite(file_fd, buffer, 256, 0), "pwrite");
}

static void step_pipe(void)
{
	must(write(pipe_fds[1], buffer, 256), "write");
	must(read(pipe_fds[0], buffer, 256), "read");
}

static void step_socket(void)
{
	must(write(socket_fds[1], buffer, 256), "write");
	must(read(socket_fds[0], buffer, 256), "read");
}

static void step_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = must(dup(pipe_fds[0]), "dup");

	must(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
	must(epoll_ctl(epoll_fd, EPOLL_CTL_DEL, fd, NULL), "epoll_ctl");
	close(fd);
}

static void step_proc(void)
{
	must(pread(maps_fd, buffer, 256, 0), "pread");
}

static void step_fork(void)
{
	pid_t child = must(fork(), "fork");

	if (!child)
		_exit(0);
	must(waitpid(child, NULL, 0), "waitpid");
}

/* One spinlock: siglock. */
static void step_sigaction(void)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN };

	must(sigaction(SIGUSR1, &ignore, NULL), "sigaction");
}

static const struct load loads[] = {
	{ .name = "mmap", .step = step_mmap },
	{ .name = "dir", .step = step_dir },
	{ .name = "fpos", .step = step_fpos },
	{ .name = "files", .step = step_files },
	{ .name = "write", .step = step_write },
	{ .name = "pipe", .step = step_pipe },
	{ .name = "socket", .step = step_socket },
	{ .name = "epoll", .step = step_epoll },
	{ .name = "proc", .step = step_proc },
	{ .name = "fork", .step = step_fork, .slow = true },
	{ .name = "sigaction", .step = step_sigaction },
	{}
};

static const struct load *find_load(const char *name)
{
	for (const struct load *load = loads; load->name; load++) {
		if (!strcmp(load->name, name))
			return load;
	}
	errx(2, "no load '%s'", name);
}

#endif
