// SPDX-License-Identifier: GPL-2.0
/*
 * replay [--late] [--behind] [--attach] [--symfs DIR] COMMAND...
 *
 * Stands in for the module: COMMAND samples itself and sends the samples to
 * descriptor 3. Prints a line for each, with frames joined by ";".
 *
 * --late       unwinds nothing until COMMAND has ended
 * --behind     unwinds the first sample only when the second comes
 * --attach     starts following mappings only when the first sample comes
 */
#include <errno.h>
#include <error.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "message.h"
#include "ustack/ustack.h"
#include "util/util.h"

/* Several times the period at which events are read. */
#define LINGER_US 200000

static int late, behind, attach;
static const char *symfs;

static struct ustack *start(void)
{
	struct ustack *us = ustack_start(symfs);

	if (!us)
		error(1, errno, "no unwinder");
	if (ustack_events_error(us))
		error(0, ustack_events_error(us), "no events");
	return us;
}

static int launch(char **command, pid_t *child)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		error(1, errno, "socketpair");
	*child = fork();
	if (!*child) {
		close(ends[0]);
		dup2(ends[1], SAMPLE_FD);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(*command, command);
		error(1, errno, "%s", *command);
	}
	close(ends[1]);
	return ends[0];
}

static void print_stack(struct ustack *us, uint32_t id)
{
	const struct ustack_frame *frame;
	uint32_t stack;

	if (!ustack_find(us, id, &stack))
		error(1, 0, "sample %u is pending after a flush", id);
	if (!stack)
		fputs("none", stdout);
	for (size_t left = ustack_frames(us, stack, &frame); left--; frame++) {
		if (frame->function)
			fputs(frame->function, stdout);
		else
			printf("%s+0x%" PRIx64, frame->object, frame->offset);
		if (frame->source)
			printf("@%s:%u", basename(frame->source), frame->line);
		printf("%s%s", frame->inlined ? "(inlined)" : "", left ? ";" : "");
	}
	putchar('\n');
}

static void add(struct ustack *us, struct message *message, uint32_t id)
{
	message->sample.id = id;
	ustack_add(us, &message->sample, message->bytes, message->size);
}

static char **parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "late", no_argument, &late, 1 },
		{ "behind", no_argument, &behind, 1 },
		{ "attach", no_argument, &attach, 1 },
		{ "symfs", required_argument, NULL, 's' },
		{ 0 }
	};
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1) {
		if (option == '?')
			exit(2);
		if (option == 's')
			symfs = optarg;
	}
	return argv + optind;
}

int main(int argc, char **argv)
{
	char **command = parse_options(argc, argv);
	struct message message, *kept = NULL;
	struct ustack *us;
	uint32_t count = 0;
	int channel, status;
	pid_t child;

	us = attach ? NULL : start();
	channel = launch(command, &child);
	while (recv(channel, &message, sizeof(message), 0) > 0) {
		if (!us)
			us = start();
		if (late || (behind && !count)) {
			kept = grow(kept, count, sizeof(*kept));
			kept[count++] = message;
			usleep(LINGER_US);
		} else {
			if (behind && count == 1)
				add(us, kept, 1);
			add(us, &message, ++count);
			ustack_flush(us);
		}
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	if (waitpid(child, &status, 0) < 0 || status || !count)
		error(1, 0, "%s failed, or sent nothing", *command);
	for (uint32_t i = 0; late && i < count; i++)
		add(us, &kept[i], i + 1);
	ustack_flush(us);
	for (uint32_t id = 1; id <= count; id++)
		print_stack(us, id);
	ustack_stop(us);
	free(kept);
	return 0;
}
