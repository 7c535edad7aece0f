/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection to the module. Nothing here prints: a call that fails leaves
 * its reason in the link. A temporary capture lasts until its link is closed.
 */
#ifndef LOCKMON_KERNEL_LINK_H
#define LOCKMON_KERNEL_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <libmnl/libmnl.h>

#include "uapi/lockmon.h"

enum link_fault {
	LINK_OK,
	LINK_NO_MODULE,		/* not loaded, and no attempt was made */
	LINK_LOAD_FAILED,	/* the message is modprobe's */
	LINK_DENIED,		/* the caller lacks privilege */
	LINK_MISMATCH,		/* hello.protocol and hello.version are valid */
	LINK_UNSUPPORTED,	/* the module can probe no lock on this kernel */
	LINK_FAILED,		/* anything else; see the message */
};

/* The module's reply to HELLO. The link owns @classes. */
struct link_hello {
	uint32_t protocol;
	uint32_t features;	/* LOCKMON_F_* */
	uint32_t types;		/* a bit for each type that it would cover */
	uint64_t dims;		/* LOCKMON_DIM_*, those that it can keep */
	uint64_t anchor;	/* 0 if addresses are hidden */
	char version[64];
	char *classes;		/* LOCKMON_A_CLASSES, ending in a NUL */
	size_t classes_size;
};

struct link {
	struct mnl_socket *socket;
	uint16_t family;
	uint32_t sequence;
	struct link_hello hello;
	bool wants_ids;		/* see LOCKMON_A_WANT_IDS; the caller may set it */
	char message[512];
};

/*
 * Connects and exchanges HELLO. With @load, it first loads the module if that is missing
 * and we are root. Call link_close() whatever the result.
 */
enum link_fault link_open(struct link *link, bool load);
void link_close(struct link *link);

/* Handles one reply. Returns NULL, or a static string that says what is wrong with it. */
typedef const char *(*link_reader)(const struct nlmsghdr *reply, void *context);

/* Starts a request in @buffer, which must have room for its attributes. */
struct nlmsghdr *link_begin(struct link *link, char *buffer, enum lockmon_cmd command);

/*
 * Sends a request and gives each reply to @reader, which may be NULL. Returns
 * 0, or a negative errno with the reason in link->message.
 */
int link_exchange(struct link *link, const struct nlmsghdr *request,
		  link_reader reader, void *context);

#endif
