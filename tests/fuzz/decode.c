// SPDX-License-Identifier: GPL-2.0
/*
 * The netlink decoder, and what its rows go on to. Random bytes would not get
 * past its first checks, so an input chooses valid records and then damages them.
 */
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include <linux/genetlink.h>

#include "kernel/saved_filters.h"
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

static void put_capture(struct nlmsghdr *message, struct input *input)
{
	static const char note[] = "Dfilters\0Y8\0P1\0G/name\0Lname\0Sname";

	mnl_attr_put_u64(message, LOCKMON_C_NOW, 1000);
	mnl_attr_put_u64(message, LOCKMON_C_DIMS, LOCKMON_DIM_ALL);
	mnl_attr_put_strz(message, LOCKMON_C_NAME, "name");
	mnl_attr_put(message, LOCKMON_C_NOTE, next_byte(input) % (sizeof(note) + 1), note);
}

static void put_label(struct nlmsghdr *message, struct input *input)
{
	mnl_attr_put_u32(message, LOCKMON_L_ID, 1 + next_byte(input) % 4);
	mnl_attr_put_u32(message, LOCKMON_L_KIND, next_byte(input) % 10);
	mnl_attr_put_strz(message, LOCKMON_L_TEXT, "name");
	mnl_attr_put_strz(message, LOCKMON_L_MODULE, "module");
	mnl_attr_put_u32(message, LOCKMON_L_OFFSET, next_byte(input));
}

static void put_row(struct nlmsghdr *message, struct input *input)
{
	uint64_t count = next_byte(input), ns = (uint64_t)next_byte(input) << 4;
	struct lockmon_times wait = { count, count * ns, ns, ns };
	uint64_t histogram[] = { UINT64_C(1) << lockmon_bucket(ns), count };
	uint8_t choice = next_byte(input);
	uint32_t stack[] = { 0, choice & 1 };
	struct lockmon_actor task = { LOCKMON_ACTOR_TASK, choice >> 1 & 1, "task" };
	struct lockmon_actor holder = { LOCKMON_ACTOR_TASK, choice >> 2 & 1, "holder" };
	struct nlattr *key = mnl_attr_nest_start(message, LOCKMON_R_KEY);

	mnl_attr_put_u32(message, lockmon_dim_attr(LOCKMON_DIM_LOCK), choice & 8 ? 2 : 0);
	mnl_attr_put(message, lockmon_dim_attr(LOCKMON_DIM_STACK), sizeof(stack), stack);
	mnl_attr_put(message, lockmon_dim_attr(LOCKMON_DIM_TASK), sizeof(task), &task);
	mnl_attr_put(message, lockmon_dim_attr(LOCKMON_DIM_HOLDER), sizeof(holder), &holder);
	mnl_attr_nest_end(message, key);
	mnl_attr_put_u32(message, LOCKMON_R_TYPE, choice & 0x80 ? next_byte(input) : 0);
	mnl_attr_put_u32(message, LOCKMON_R_DETAIL, choice >> 4 & 3);
	mnl_attr_put(message, LOCKMON_R_WAIT, sizeof(wait), &wait);
	mnl_attr_put_u64(message, LOCKMON_R_BEGAN, ns);
	if (choice & 0x40)
		mnl_attr_put(message, LOCKMON_R_IN_PROGRESS, 0, "");
	else
		mnl_attr_put(message, LOCKMON_R_HISTOGRAM, sizeof(histogram), histogram);
}

static void put_sample(struct nlmsghdr *message, struct input *input)
{
	struct lockmon_sample sample = { .id = 1 };

	mnl_attr_put(message, LOCKMON_S_INFO, sizeof(sample), &sample);
	mnl_attr_put(message, LOCKMON_S_STACK, next_byte(input), &sample);
}

/* On the heap and at its exact size, so that reading past it is caught. */
static struct nlmsghdr *next_message(struct input *input)
{
	static void (*const fill[])(struct nlmsghdr *message, struct input *input) = {
		put_capture, put_label, put_row, put_row, put_sample,
	};
	alignas(struct nlmsghdr) char buffer[1024] = {};
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	uint8_t kind = next_byte(input) % ARRAY_SIZE(fill), damage = next_byte(input);
	struct nlattr *nest;
	size_t size;

	mnl_nlmsg_put_extra_header(message, GENL_HDRLEN);
	nest = mnl_attr_nest_start(message, LOCKMON_A_CAPTURE + kind);
	fill[kind](message, input);
	mnl_attr_nest_end(message, nest);

	size = mnl_nlmsg_get_payload_len(message);
	for (unsigned int changes = damage % 8; changes; changes--) {
		size_t at = next_byte(input) + (changes & 1 ? 0 : size / 2);

		buffer[MNL_NLMSG_HDRLEN + at % size] = (char)next_byte(input);
	}
	if (damage >= 0xe0)
		message->nlmsg_len -= next_byte(input) % (size + 1);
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
	struct read_callbacks callbacks = {
		.row = take_row, .waiter = take_waiter, .sample = take_sample, .context = &snapshot
	};
	struct capture capture = {};
	struct decoder decoder = { .callbacks = &callbacks, .capture = &capture };
	const char *fault = NULL;
	struct saved_filters note;

	while (input->left && !fault) {
		struct nlmsghdr *message = next_message(input);

		fault = decode_record(&decoder, message);
		free(message);
	}
	decoder_release(&decoder);
	interval_cut(interval, &snapshot, true);
	saved_filters_read(&note, &capture);
	filter_apply(&note.in_tool, ~0U, &snapshot);
	saved_filters_release(&note);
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
