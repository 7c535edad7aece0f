// SPDX-License-Identifier: GPL-2.0
/*
 * badreq SEED COUNT [denied]
 *
 * Sends the module malformed and random requests, and prints how they ended.
 * Each must get an answer. With "denied", each must be refused.
 *
 * build-flags: -lmnl
 */
#include <stdio.h>
#include <stdlib.h>

#include "request.h"

#define PICK(choices) ((choices)[random() % MNL_ARRAY_SIZE(choices)])
/* Starting a capture takes a grace period, so few requests may be good enough. */
#define ONE_IN_GOOD_STARTS 200

static struct channel channel;

static uint32_t edge_value(void)
{
	static const uint32_t edges[] = {
		0, 1, 2, 3, 8, 63, 64, 65, LOCKMON_MAX_DEPTH, LOCKMON_MAX_DEPTH + 1,
		LOCKMON_DIM_ALL, LOCKMON_DIM_ALL + 1, LOCKMON_MAX_ROWS + 1, INT32_MAX, UINT32_MAX,
	};

	return random() % 4 ? PICK(edges) : (uint32_t)random();
}

static void put_any_attribute(struct nlmsghdr *message)
{
	static const size_t sizes[] = {
		0, 1, 3, 4, 4, 4, 4, 7, 8, 8, 16, 16, 24, LOCKMON_MAX_NAME, LOCKMON_MAX_NAME + 1,
		16 * LOCKMON_MAX_TERMS, 16 * (LOCKMON_MAX_TERMS + 1), LOCKMON_MAX_NOTE + 1,
		4 * (LOCKMON_MAX_IDS + 1),
	};
	static const char *const strings[] = {
		"", "absent", "a/b", "\xff", "siglock", "mmap_lock", "0123456789012345678901234567890123",
	};
	static uint32_t words[LOCKMON_MAX_IDS + 1];
	uint16_t type = random() % (LOCKMON_A_COUNT + 2);
	size_t size = PICK(sizes);

	if (random() % 16 == 0)
		type |= NLA_F_NESTED;
	if ((type == LOCKMON_A_NAME || type == LOCKMON_A_CLASSES) && random() % 2) {
		mnl_attr_put_strz(message, type, PICK(strings));
		return;
	}
	for (size_t i = 0; i * sizeof(words[0]) < size && i < 64; i++)
		words[i] = edge_value();
	mnl_attr_put(message, type, size, words);
}

/* Damages what follows the netlink header, which has to stay good for an answer. */
static void damage(struct nlmsghdr *message)
{
	size_t size = mnl_nlmsg_get_payload_len(message);
	unsigned char *payload = mnl_nlmsg_get_payload(message);

	if (random() % 2)
		payload[random() % (size < 24 ? size : 24)] = random();
	else
		message->nlmsg_len -= random() % size;
}

static int send_any_request(void)
{
	uint8_t command = random() % (LOCKMON_CMD_READ + 2);
	bool is_dump = command == LOCKMON_CMD_STATUS || command == LOCKMON_CMD_READ;
	struct nlmsghdr *message;

	if (random() % 8 == 0)
		is_dump = !is_dump;
	message = begin_request(&channel, command, is_dump ? NLM_F_DUMP : 0);
	for (int left = random() % 5; left; left--)
		put_any_attribute(message);
	/* A CPU that no guest has: the request is parsed, and then refused. */
	if (command == LOCKMON_CMD_START && random() % ONE_IN_GOOD_STARTS)
		mnl_attr_put_u32(message, LOCKMON_A_CPUS, INT32_MAX);
	if (random() % 4 == 0)
		damage(message);
	return transact(&channel, message, NULL, NULL);
}

int main(int argc, char **argv)
{
	unsigned long wanted, refused = 0, accepted = 0;

	if (argc < 3)
		errx(2, "usage: badreq SEED COUNT [denied]");
	srandom(strtoul(argv[1], NULL, 10));
	wanted = strtoul(argv[2], NULL, 10);
	open_channel(&channel);
	while (refused < wanted) {
		if (send_any_request())
			refused++;
		else if (argc > 3)
			errx(1, "request %lu was accepted", refused);
		else
			accepted++;
	}
	printf("%lu refused, %lu accepted\n", refused, accepted);
	return 0;
}
