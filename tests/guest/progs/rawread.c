// SPDX-License-Identifier: GPL-2.0
/*
 * What the module itself sends and accepts, whatever the tool would make of it.
 *
 * rawread words NAME	prints each 64-bit word of the handshake, the capture and a scan
 * rawread half NAME	reads the start of the capture, says so, and waits for a
 *			line on stdin before it reads the rest
 * rawread range ADDRESS	starts a capture filtered by that address
 *
 * build-flags: -lmnl
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "request.h"

static struct channel channel;

static int print_words(const struct nlmsghdr *reply, void *unused)
{
	uint64_t word;

	(void)unused;
	for (size_t at = 0; at + sizeof(word) <= reply->nlmsg_len; at += sizeof(uint32_t)) {
		memcpy(&word, (const char *)reply + at, sizeof(word));
		printf("%016" PRIx64 "\n", word);
	}
	return MNL_CB_OK;
}

static struct nlmsghdr *read_request(const char *name, uint32_t flags)
{
	struct nlmsghdr *message = begin_request(&channel, LOCKMON_CMD_READ, NLM_F_DUMP);

	mnl_attr_put_strz(message, LOCKMON_A_NAME, name);
	mnl_attr_put_u32(message, LOCKMON_A_READ_FLAGS, flags);
	return message;
}

static int read_words(const char *name)
{
	return transact(&channel, begin_request(&channel, LOCKMON_CMD_HELLO, 0), print_words, NULL) ?:
	       transact(&channel, read_request(name, LOCKMON_READ_ALL & ~LOCKMON_READ_DRAIN),
			print_words, NULL) ?:
	       transact(&channel, begin_request(&channel, LOCKMON_CMD_SCAN, NLM_F_DUMP),
			print_words, NULL);
}

static int count_row(const struct nlmsghdr *reply, void *rows)
{
	const struct nlattr *record = mnl_nlmsg_get_payload_offset(reply, GENL_HDRLEN);

	*(unsigned int *)rows += mnl_attr_get_type(record) == LOCKMON_A_ROW;
	return MNL_CB_OK;
}

static int read_in_halves(const char *name)
{
	unsigned int rows = 0;
	int error;

	send_request(&channel, read_request(name, LOCKMON_READ_ROWS));
	if (mnl_cb_run(channel.reply, receive(&channel), 0, 0, count_row, &rows) != MNL_CB_OK)
		errx(1, "the first part was the last");
	puts("half");
	fflush(stdout);
	getchar();
	error = await_end(&channel, count_row, &rows);
	printf("%u\n", rows);
	return error;
}

static int filter_by_address(const char *text)
{
	struct nlmsghdr *message = begin_request(&channel, LOCKMON_CMD_START, 0);
	struct lockmon_range range = { .start = strtoull(text, NULL, 16) };

	range.end = range.start + 1;
	mnl_attr_put(message, LOCKMON_A_RANGES, sizeof(range), &range);
	return transact(&channel, message, NULL, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: rawread words|half NAME | range ADDRESS");
	open_channel(&channel);
	if (!strcmp(argv[1], "words"))
		errno = read_words(argv[2]);
	else if (!strcmp(argv[1], "half"))
		errno = read_in_halves(argv[2]);
	else
		errno = filter_by_address(argv[2]);
	if (errno)
		err(1, "refused");
	return 0;
}
