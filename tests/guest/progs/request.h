/* SPDX-License-Identifier: GPL-2.0 */
/* Talking to the module without the tool. Any failure to talk ends the program. */
#ifndef REQUEST_H
#define REQUEST_H

#include <err.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "uapi/lockmon.h"

struct channel {
	struct mnl_socket *socket;
	uint16_t family;
	char request[4 * LOCKMON_RECV_SIZE];
	char reply[LOCKMON_RECV_SIZE];
};

static inline struct nlmsghdr *begin_request(struct channel *channel, uint8_t command,
					     uint16_t flags)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(channel->request);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	message->nlmsg_type = channel->family;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	header->cmd = command;
	header->version = LOCKMON_PROTOCOL;
	return message;
}

static inline void send_request(struct channel *channel, const struct nlmsghdr *message)
{
	if (mnl_socket_sendto(channel->socket, message, message->nlmsg_len) < 0)
		err(1, "send");
}

static inline int receive(struct channel *channel)
{
	int size = mnl_socket_recvfrom(channel->socket, channel->reply, sizeof(channel->reply));

	if (size < 0)
		err(1, "receive");
	return size;
}

/* Gives each reply to @handle, which may be NULL. Returns 0 or the refusal's errno. */
static inline int await_end(struct channel *channel, mnl_cb_t handle, void *data)
{
	for (;;) {
		int size = receive(channel);
		const struct nlmsghdr *reply = (const struct nlmsghdr *)channel->reply;

		for (; mnl_nlmsg_ok(reply, size); reply = mnl_nlmsg_next(reply, &size)) {
			if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE)
				return -*(const int *)mnl_nlmsg_get_payload(reply);
			if (handle)
				handle(reply, data);
		}
	}
}

static inline int transact(struct channel *channel, const struct nlmsghdr *request,
			   mnl_cb_t handle, void *data)
{
	send_request(channel, request);
	return await_end(channel, handle, data);
}

static inline int note_family(const struct nlmsghdr *reply, void *data)
{
	struct channel *channel = data;
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, reply, sizeof(struct genlmsghdr)) {
		if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
			channel->family = mnl_attr_get_u16(attribute);
	}
	return MNL_CB_OK;
}

static inline void open_channel(struct channel *channel)
{
	struct nlmsghdr *message;
	int on = 1;

	channel->socket = mnl_socket_open(NETLINK_GENERIC);
	if (!channel->socket || mnl_socket_bind(channel->socket, 0, MNL_SOCKET_AUTOPID))
		err(1, "netlink");
	/* Or a refusal repeats the request, which may not fit. */
	mnl_socket_setsockopt(channel->socket, NETLINK_CAP_ACK, &on, sizeof(on));
	channel->family = GENL_ID_CTRL;
	message = begin_request(channel, CTRL_CMD_GETFAMILY, 0);
	mnl_attr_put_strz(message, CTRL_ATTR_FAMILY_NAME, LOCKMON_FAMILY);
	if (transact(channel, message, note_family, channel) || channel->family == GENL_ID_CTRL)
		errx(1, "the module is not loaded");
}

#endif
