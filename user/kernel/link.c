// SPDX-License-Identifier: GPL-2.0
#include "kernel/link.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/genetlink.h>

#include "kernel/attrs.h"
#include "model/type.h"

#define MODPROBE "/sbin/modprobe"

static int set_error(struct link *link, int error, const char *reason)
{
	snprintf(link->message, sizeof(link->message), "%s", reason ? reason : strerror(error));
	return -error;
}

static struct nlmsghdr *begin(struct link *link, char *buffer, uint16_t family, uint8_t command)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	request->nlmsg_seq = ++link->sequence;
	header->cmd = command;
	header->version = LOCKMON_PROTOCOL;
	return request;
}

struct nlmsghdr *link_begin(struct link *link, char *buffer, enum lockmon_cmd command)
{
	struct nlmsghdr *request = begin(link, buffer, link->family, command);

	if (command == LOCKMON_CMD_STATUS || command == LOCKMON_CMD_READ ||
	    command == LOCKMON_CMD_SCAN || command == LOCKMON_CMD_STALLS)
		request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	return request;
}

/* An acknowledgement and the end of a dump both start with an error number. */
static int read_status(struct link *link, const struct nlmsghdr *reply)
{
	bool is_ack = reply->nlmsg_type == NLMSG_ERROR;
	const char *reason = NULL;
	struct attrs attrs;
	int error;

	if (mnl_nlmsg_get_payload_len(reply) < sizeof(error))
		return set_error(link, EPROTO, "the kernel's reply is cut short");
	memcpy(&error, mnl_nlmsg_get_payload(reply), sizeof(error));
	if (error >= 0)
		return 0;
	if (reply->nlmsg_flags & NLM_F_ACK_TLVS) {
		attrs_of_message(&attrs, reply, is_ack ? sizeof(struct nlmsgerr) : sizeof(error));
		reason = attrs_string(&attrs, NLMSGERR_ATTR_MSG);
	}
	/* The module always sends a message, so this came from netlink: the family has gone. */
	if (!reason && error == -ENOENT)
		return set_error(link, ENODEV, "the lockmon module is no longer loaded");
	return set_error(link, -error, reason);
}

int link_exchange(struct link *link, const struct nlmsghdr *request,
		  link_reader reader, void *context)
{
	alignas(struct nlmsghdr) char buffer[LOCKMON_RECV_SIZE];
	const char *fault = NULL;

	if (mnl_socket_sendto(link->socket, request, request->nlmsg_len) < 0)
		return set_error(link, errno, NULL);
	for (;;) {
		int left = (int)mnl_socket_recvfrom(link->socket, buffer, sizeof(buffer));
		const struct nlmsghdr *reply = (const struct nlmsghdr *)buffer;

		if (left < 0 && errno != EINTR)
			return set_error(link, errno, NULL);
		for (; mnl_nlmsg_ok(reply, left); reply = mnl_nlmsg_next(reply, &left)) {
			if (reply->nlmsg_seq != request->nlmsg_seq)
				continue;
			if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE)
				return fault ? set_error(link, EPROTO, fault) :
					       read_status(link, reply);
			/* Keep receiving after an error: an unfinished dump blocks the next. */
			if (reader && !fault)
				fault = reader(reply, context);
		}
	}
}

static const char *read_family(const struct nlmsghdr *reply, void *context)
{
	struct link *link = context;
	struct attrs attrs;

	attrs_of_message(&attrs, reply, GENL_HDRLEN);
	if (!attrs_get(&attrs, CTRL_ATTR_FAMILY_ID, &link->family))
		return "the kernel gave no number for the netlink family";
	return NULL;
}

static int find_family(struct link *link)
{
	alignas(struct nlmsghdr) char buffer[64];
	struct nlmsghdr *request = begin(link, buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, LOCKMON_FAMILY);
	return link_exchange(link, request, read_family, link);
}

static const char *read_hello(const struct nlmsghdr *reply, void *context)
{
	struct link_hello *hello = context;
	const unsigned char *classes;
	const char *version;
	uint64_t types = 0;
	struct attrs attrs;
	size_t size;

	attrs_of_message(&attrs, reply, GENL_HDRLEN);
	version = attrs_string(&attrs, LOCKMON_A_VERSION);
	if (!version || !attrs_get(&attrs, LOCKMON_A_PROTOCOL, &hello->protocol))
		return "the module did not give its version";
	snprintf(hello->version, sizeof(hello->version), "%s", version);
	if (hello->protocol != LOCKMON_PROTOCOL)
		return NULL;

	attrs_get(&attrs, LOCKMON_A_FEATURES, &hello->features);
	attrs_get(&attrs, LOCKMON_A_DIMS, &hello->dims);
	attrs_get(&attrs, LOCKMON_A_TYPES, &types);
	hello->types = types & TYPES_ALL;
	attrs_get(&attrs, LOCKMON_A_ANCHOR, &hello->anchor);
	classes = attrs_array(&attrs, LOCKMON_A_CLASSES, 1, &size);
	if (attrs.bad || hello->classes || (size && classes[size - 1]))
		return "the module's reply to HELLO is malformed";
	if (size) {
		hello->classes = malloc(size);
		if (!hello->classes)
			return "out of memory";
		memcpy(hello->classes, classes, size);
		hello->classes_size = size;
	}
	return NULL;
}

/* Keeps the first line that modprobe prints, in case it fails. */
static void read_modprobe_error(struct link *link, int fd)
{
	FILE *stream = fdopen(fd, "r");

	if (!stream) {
		close(fd);
		return;
	}
	if (fgets(link->message, sizeof(link->message), stream))
		link->message[strcspn(link->message, "\n")] = '\0';
	while (fgetc(stream) != EOF)
		;
	fclose(stream);
}

static void load_module(struct link *link)
{
	char *const argv[] = { (char []){ MODPROBE }, (char []){ LOCKMON_FAMILY }, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], error;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC)) {
		set_error(link, errno, NULL);
		return;
	}
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawn(&child, MODPROBE, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	snprintf(link->message, sizeof(link->message), MODPROBE ": %s",
		 error ? strerror(error) : "it loaded nothing and gave no reason");
	read_modprobe_error(link, ends[0]);
	if (!error)
		waitpid(child, NULL, 0);
}

static int open_socket(struct link *link)
{
	int on = 1;

	/* A temporary capture lasts as long as its socket, so the command must not inherit it. */
	link->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (link->socket && !mnl_socket_bind(link->socket, 0, MNL_SOCKET_AUTOPID) &&
	    !mnl_socket_setsockopt(link->socket, NETLINK_CAP_ACK, &on, sizeof(on)) &&
	    !mnl_socket_setsockopt(link->socket, NETLINK_EXT_ACK, &on, sizeof(on)))
		return 0;
	snprintf(link->message, sizeof(link->message), "cannot open a netlink socket: %m");
	return -1;
}

enum link_fault link_open(struct link *link, bool load)
{
	alignas(struct nlmsghdr) char buffer[64];
	int error;

	*link = (struct link){};
	if (open_socket(link))
		return LINK_FAILED;

	error = find_family(link);
	if (error == -ENODEV) {
		struct link attempt = {};

		if (!load || geteuid())
			return LINK_NO_MODULE;
		load_module(&attempt);
		error = find_family(link);
		if (error == -ENODEV) {
			set_error(link, ENODEV, attempt.message);
			return LINK_LOAD_FAILED;
		}
	}
	if (!error)
		error = link_exchange(link, link_begin(link, buffer, LOCKMON_CMD_HELLO),
				      read_hello, &link->hello);
	if (error)
		return error == -EPERM || error == -EACCES ? LINK_DENIED : LINK_FAILED;
	if (link->hello.protocol != LOCKMON_PROTOCOL)
		return LINK_MISMATCH;
	return link->hello.types ? LINK_OK : LINK_UNSUPPORTED;
}

void link_close(struct link *link)
{
	if (link->socket)
		mnl_socket_close(link->socket);
	free(link->hello.classes);
	*link = (struct link){};
}
