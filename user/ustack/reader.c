// SPDX-License-Identifier: GPL-2.0
/* The parent's side of a reader. It believes nothing that the child says. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ustack/reader.h"
#include "ustack/serve.h"

/* The child limits its CPU time. This is for a file system that does not answer. */
#define STALL_SECONDS 20

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size && a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

bool reader_start(struct reader *reader)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	child = fork();
	if (!child)
		serve(ends[1]);
	close(ends[1]);
	if (child < 0) {
		close(ends[0]);
		return false;
	}
	*reader = (struct reader){ .child = child, .socket = ends[0] };
	return true;
}

/* Returns whether it had run out of time. */
static bool end_child(struct reader *reader)
{
	struct pollfd hangup = { .fd = reader->socket };
	int status = 0;

	kill(reader->child, SIGKILL);
	/* One that is stuck in a file system may never die. */
	waitpid(reader->child, &status, poll(&hangup, 1, 1000) > 0 ? 0 : WNOHANG);
	close(reader->socket);
	reader->child = 0;
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
}

void reader_stop(struct reader *reader)
{
	if (reader->child)
		end_child(reader);
}

static bool send_question(int socket, const struct reader_question *question)
{
	struct reader_question copy = *question;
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

static bool facts_are_sound(const struct elf_facts *facts)
{
	return facts->id.size <= MAX_BUILD_ID && facts->alt_id.size <= MAX_BUILD_ID &&
	       facts->segment_count <= MAX_SEGMENTS &&
	       !facts->debuglink[MAX_LINK - 1] && !facts->altlink[MAX_LINK - 1];
}

static bool names_are_sound(const struct address_names *names, size_t size)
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

static bool is_sound(enum reader_op op, const union reader_answer *answer, size_t size)
{
	switch (op) {
	case READ_FACTS:
		return size == sizeof(answer->facts) && facts_are_sound(&answer->facts);
	case READ_CRC:
		return size == sizeof(answer->crc);
	case READ_RULE:
		return size == sizeof(answer->rule) && answer->rule.count <= MAX_RULE_OPS;
	default:
		return names_are_sound(&answer->names, size);
	}
}

enum reader_result reader_ask(struct reader *reader, const struct reader_question *question,
			      union reader_answer *answer)
{
	int patience = (STALL_SECONDS + serve_cpu_seconds(question->op)) * 1000;
	bool fresh;

	/* What earlier files left in the child may be what killed it, so try a new one. */
	do {
		struct pollfd ready = { .events = POLLIN };
		ssize_t size = 0;

		if (!reader->child && !reader_start(reader))
			return READER_UNKNOWN;
		fresh = !reader->asked++;
		ready.fd = reader->socket;
		if (send_question(reader->socket, question)) {
			if (TEMP_FAILURE_RETRY(poll(&ready, 1, patience)) > 0)
				size = recv(reader->socket, answer, sizeof(*answer), 0);
			else
				fresh = true;
		}
		if (size > 0)
			return is_sound(question->op, answer, size) ? READER_ANSWERED :
								      READER_UNKNOWN;
	} while (!end_child(reader) && !fresh);
	return READER_KILLED;
}

bool reader_facts(struct reader *reader, int fd, struct elf_facts *facts)
{
	struct reader_question question = { .op = READ_FACTS, .files.fds = { fd, -1, -1 } };
	union reader_answer answer;

	if (reader_ask(reader, &question, &answer) != READER_ANSWERED)
		return false;
	*facts = answer.facts;
	return true;
}
