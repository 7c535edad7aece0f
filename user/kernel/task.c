// SPDX-License-Identifier: GPL-2.0
#include "kernel/task.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "uapi/lockmon.h"

#define STACK_TEXT_SIZE	8192
#define PROC_MAX_DEPTH	64
#define READ_TIMEOUT_NS	(250 * NSEC_PER_MSEC)

/*
 * Reading a stack takes the thread's exec_update_lock, which may be the very lock that is
 * stuck. So reads are asynchronous, with a timeout. One that hangs keeps its slot until it
 * completes.
 */
static struct stack_read {
	struct aiocb request;
	uint32_t tid;		/* 0 if the slot is free */
	char text[STACK_TEXT_SIZE];
} reads[8];

/* A /proc that belongs to another pid namespace would show other tasks. */
static bool proc_is_ours(void)
{
	char self[16] = {};

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

static int open_file(uint32_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/task/%u/%s", tid, tid, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_start(uint32_t tid, const char *name, char *text, size_t size)
{
	int fd = open_file(tid, name);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, size - 1);
	close(fd);
	text[MAX(length, 0)] = '\0';
	return length >= 0;
}

const char *task_stacks_unavailable(void)
{
	char text[2];

	if (!proc_is_ours())
		return "/proc does not show this pid namespace";
	if (read_start((uint32_t)getpid(), "stack", text, sizeof(text)))
		return NULL;
	return errno == ENOENT ? "this kernel has no /proc/PID/stack" :
				 "reading /proc/PID/stack needs root";
}

const char *task_state(uint32_t tid)
{
	static const char heading[] = "\nState:\t";
	const char *state;
	char text[512];

	if (!proc_is_ours() || !read_start(tid, "status", text, sizeof(text)))
		return NULL;
	state = strstr(text, heading);
	if (!state)
		return NULL;
	state += strlen(heading);
	return intern_bytes(state, strcspn(state, "\n"));
}

/* "[<0>] function+0x1c/0x80 [module]", or a bare address in place of the name. */
static const struct frame *parse_frame(const char *line)
{
	const char *symbol = strchr(line, ' ');
	const char *plus = symbol ? strchr(symbol, '+') : NULL;
	const char *module = plus ? strchr(plus, '[') : NULL;

	if (!plus)
		return frame_unknown();
	return frame_intern(&(struct frame){
		.symbol = intern_bytes(symbol + 1, (size_t)(plus - symbol - 1)),
		.offset = strtoull(plus + 1, NULL, 16),
		.module = module ? intern_bytes(module + 1, strcspn(module + 1, " ]")) : NULL,
	});
}

const struct stack *task_parse_stack(char *text)
{
	const struct frame *frames[PROC_MAX_DEPTH];
	size_t depth = 0;

	while (depth < PROC_MAX_DEPTH && strchr(text, '\n'))
		frames[depth++] = parse_frame(strsep(&text, "\n"));
	return stack_intern_captured(frames, depth, PROC_MAX_DEPTH);
}

static ssize_t finish_read(struct stack_read *slot)
{
	ssize_t length = aio_return(&slot->request);

	close(slot->request.aio_fildes);
	slot->tid = 0;
	return length;
}

/* Returns a free slot, or NULL if a read of @tid is still hanging or all slots are in use. */
static struct stack_read *find_slot(uint32_t tid)
{
	struct stack_read *found = NULL;

	for (struct stack_read *slot = reads; slot < reads + ARRAY_SIZE(reads); slot++) {
		if (slot->tid && aio_error(&slot->request) != EINPROGRESS)
			finish_read(slot);
		if (slot->tid == tid)
			return NULL;
		if (!slot->tid && !found)
			found = slot;
	}
	return found;
}

/*
 * The ORC unwinder returns nothing for a thread that is on a CPU, so it is safe to try any
 * thread. Other unwinders would return a stale stack, so they are not used on a runnable
 * one.
 */
static bool may_unwind(uint32_t tid, uint32_t features)
{
	const char *state;

	if (features & LOCKMON_F_FAST_UNWIND)
		return proc_is_ours();
	state = task_state(tid);
	return state && *state != 'R';
}

const struct stack *task_stack(uint32_t tid, uint32_t features)
{
	static const struct timespec timeout = { .tv_nsec = READ_TIMEOUT_NS };
	struct stack_read *slot = find_slot(tid);
	const struct aiocb *request;
	ssize_t length;

	if (!slot || !may_unwind(tid, features))
		return stack_empty();
	slot->request = (struct aiocb){
		.aio_fildes = open_file(tid, "stack"),
		.aio_buf = slot->text,
		.aio_nbytes = sizeof(slot->text) - 1,
		.aio_sigevent.sigev_notify = SIGEV_NONE,
	};
	request = &slot->request;
	if (request->aio_fildes < 0)
		return stack_empty();
	if (aio_read(&slot->request)) {
		close(request->aio_fildes);
		return stack_empty();
	}
	slot->tid = tid;
	if (aio_suspend(&request, 1, &timeout))
		return stack_empty();
	length = finish_read(slot);
	slot->text[MAX(length, 0)] = '\0';
	return task_parse_stack(slot->text);
}
