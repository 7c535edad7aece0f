// SPDX-License-Identifier: GPL-2.0
/*
 * The parent's side of an ELF worker. A file may have compromised the worker, so every
 * reply is validated.
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ustack/elf_worker.h"
#include "ustack/elf_worker_main.h"

/* The worker limits its own CPU time. This extra timeout is for a hung file system. */
#define STALL_SECONDS 20

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size && a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

bool elf_worker_start(struct elf_worker *worker)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	child = fork();
	if (!child)
		elf_worker_main(ends[1]);
	close(ends[1]);
	if (child < 0) {
		close(ends[0]);
		return false;
	}
	*worker = (struct elf_worker){ .child = child, .socket = ends[0] };
	return true;
}

/* Kills and reaps the worker. Returns whether it had exceeded its CPU time limit. */
static bool end_child(struct elf_worker *worker)
{
	struct pollfd hangup = { .fd = worker->socket };
	int status = 0;

	kill(worker->child, SIGKILL);
	/* A worker that is stuck in a file system may never exit, so wait at most a second. */
	waitpid(worker->child, &status, poll(&hangup, 1, 1000) > 0 ? 0 : WNOHANG);
	close(worker->socket);
	worker->child = 0;
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
}

void elf_worker_stop(struct elf_worker *worker)
{
	if (worker->child)
		end_child(worker);
}

static bool send_request(int socket, const struct elf_request *request)
{
	struct elf_request copy = *request;
	struct iovec body = { &copy, sizeof(copy) };
	union passed_files control = { 0 };
	struct msghdr message = { .msg_iov = &body, .msg_iovlen = 1, .msg_control = &control };
	size_t size = 0;

	for (int i = 0; i < FILE_COUNT; i++) {
		if (copy.files.fds[i] < 0)
			continue;
		memcpy(control.bytes + CMSG_LEN(size), &copy.files.fds[i], sizeof(int));
		size += sizeof(int);
	}
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	control.header.cmsg_len = CMSG_LEN(size);
	message.msg_controllen = CMSG_SPACE(size);
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
}

static bool info_is_valid(const struct elf_info *info)
{
	return info->id.size <= MAX_BUILD_ID && info->alt_id.size <= MAX_BUILD_ID &&
	       info->segment_count <= MAX_SEGMENTS &&
	       !info->debuglink[MAX_LINK - 1] && !info->altlink[MAX_LINK - 1];
}

static bool names_are_valid(const struct address_names *names, size_t size)
{
	if (size <= offsetof(struct address_names, text) ||
	    size - offsetof(struct address_names, text) != names->text_size ||
	    names->text[names->text_size - 1] || !names->count || names->count > MAX_INLINED)
		return false;
	for (uint32_t i = 0; i < names->count; i++)
		if (names->frames[i].function >= names->text_size ||
		    names->frames[i].source >= names->text_size)
			return false;
	return true;
}

static bool reply_is_valid(enum elf_op op, const union elf_reply *reply, size_t size)
{
	switch (op) {
	case READ_INFO:
		return size == sizeof(reply->info) && info_is_valid(&reply->info);
	case READ_CRC:
		return size == sizeof(reply->crc);
	case READ_RULE:
		return size == sizeof(reply->rule) && reply->rule.count <= MAX_RULE_OPS;
	default:
		return names_are_valid(&reply->names, size);
	}
}

enum elf_result elf_worker_request(struct elf_worker *worker, const struct elf_request *request,
				   union elf_reply *reply)
{
	int timeout = (STALL_SECONDS + elf_op_cpu_seconds(request->op)) * 1000;
	bool fresh;

	/* If a used worker dies, an earlier file may be the cause, so retry with a new one. */
	do {
		struct pollfd ready = { .events = POLLIN };
		ssize_t size = 0;

		if (!worker->child && !elf_worker_start(worker))
			return ELF_NO_REPLY;
		fresh = !worker->requests++;
		ready.fd = worker->socket;
		if (send_request(worker->socket, request)) {
			if (TEMP_FAILURE_RETRY(poll(&ready, 1, timeout)) > 0)
				size = recv(worker->socket, reply, sizeof(*reply), 0);
			else
				fresh = true;
		}
		if (size > 0)
			return reply_is_valid(request->op, reply, size) ? ELF_REPLIED :
								      ELF_NO_REPLY;
	} while (!end_child(worker) && !fresh);
	return ELF_WORKER_KILLED;
}

bool elf_worker_read_info(struct elf_worker *worker, int fd, struct elf_info *info)
{
	struct elf_request request = { .op = READ_INFO, .files.fds = { fd, -1, -1 } };
	union elf_reply reply;

	if (elf_worker_request(worker, &request, &reply) != ELF_REPLIED)
		return false;
	*info = reply.info;
	return true;
}
