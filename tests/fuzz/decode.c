// SPDX-License-Identifier: GPL-2.0
/*
 * The netlink decoder, and what its rows go on to. An input is a run of records,
 * each either raw bytes or a nest of attributes with the sizes that the protocol
 * wants, so that the fuzzer gets past the first checks.
 */
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include <linux/genetlink.h>

#include "kernel/note.h"
#include "model/chain.h"
#include "model/interval.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct input {
	const uint8_t *at;
	size_t left;
};

static uint8_t next_byte(struct input *input)
{
	if (!input->left)
		return 0;
	input->left--;
	return *input->at++;
}

/* Mostly zeros, which most fields accept, with a few bytes from the input. */
static void put_attribute(struct nlmsghdr *message, struct input *input)
{
	static const size_t sizes[] = {
		0, 1, 4, 8, 12, 16, 24, 40, 600, sizeof(struct lockmon_key),
		sizeof(struct lockmon_tally), sizeof(struct lockmon_capture_info),
		sizeof(struct lockmon_sample),
	};
	uint8_t type = next_byte(input) % 10, value[600] = {};
	size_t size = sizes[next_byte(input) % ARRAY_SIZE(sizes)];

	for (unsigned int changes = next_byte(input) % 16; changes && size; changes--) {
		size_t at = next_byte(input) % size;

		value[at] = next_byte(input);
	}
	mnl_attr_put(message, type, size, value);
}

/* On the heap and at its exact size, so that reading past it is caught. */
static struct nlmsghdr *next_message(struct input *input)
{
	alignas(struct nlmsghdr) char buffer[8192] = {};
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	uint8_t kind = next_byte(input) % 6, count = next_byte(input);

	if (kind == 5) {
		while (count--)
			buffer[message->nlmsg_len++] = (char)next_byte(input);
	} else {
		struct nlattr *nest;

		mnl_nlmsg_put_extra_header(message, GENL_HDRLEN);
		nest = mnl_attr_nest_start(message, LOCKMON_A_CAPTURE + kind);
		for (count %= 8; count; count--)
			put_attribute(message, input);
		mnl_attr_nest_end(message, nest);
	}
	return memcpy(xcalloc(1, message->nlmsg_len), message, message->nlmsg_len);
}

static void take_row(void *context, const struct row *row, uint32_t sample)
{
	snapshot_add(context, row);
}

static void take_waiter(void *context, const struct waiter *waiter)
{
	snapshot_add_waiter(context, waiter);
}

static void take_sample(void *context, const struct lockmon_sample *sample, const uint8_t *bytes,
			size_t size)
{
	if (size)
		free(memcpy(xcalloc(1, size), bytes, size));
}

/* Decodes up to the first fault, which so divides an input into reads. */
static void decode_read(struct input *input, struct interval *interval)
{
	struct snapshot snapshot = { .dims = DIMS_ALL };
	struct record_sink sink = { take_row, take_waiter, take_sample, NULL, &snapshot };
	struct capture capture = {};
	struct decoder decoder = { .sink = &sink, .capture = &capture };
	const char *fault = NULL;
	struct note note;

	while (input->left && !fault) {
		struct nlmsghdr *message = next_message(input);

		fault = decode_record(&decoder, message);
		free(message);
	}
	decoder_release(&decoder);
	interval_cut(interval, &snapshot, true);
	note_read(&note, &capture);
	note_apply(&note, &snapshot);
	note_release(&note);
	free(chain_build(&snapshot));
	snapshot_release(&snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct interval interval = {};

	while (input.left)
		decode_read(&input, &interval);
	interval_release(&interval);
	return 0;
}
