/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checked access to netlink attributes. A getter leaves its result alone if
 * the attribute is absent; if it is malformed, it also marks the set as bad,
 * so that a caller can fetch everything and then test once.
 */
#ifndef LOCKMON_KERNEL_ATTRS_H
#define LOCKMON_KERNEL_ATTRS_H

#include <stdbool.h>
#include <stddef.h>

#include <libmnl/libmnl.h>

#include "model/skipped.h"

/* Attributes with this type or higher are not stored, but still raise ->highest. */
#define ATTRS_MAX 40

struct attrs {
	const struct nlattr *of[ATTRS_MAX];
	unsigned int highest;
	bool bad;
};

/* The attributes of @message that follow a header of @skip bytes. */
void attrs_of_message(struct attrs *attrs, const struct nlmsghdr *message, size_t skip);
void attrs_of_nest(struct attrs *attrs, const struct nlattr *nest);

/* Copies a value of exactly @size bytes. Returns whether it did. */
bool attrs_copy(struct attrs *attrs, unsigned int type, void *value, size_t size);
#define attrs_get(attrs, type, value) attrs_copy(attrs, type, value, sizeof(*(value)))

/* These point into the message, and give NULL for an absent attribute. */
const char *attrs_string(struct attrs *attrs, unsigned int type);
const unsigned char *attrs_array(struct attrs *attrs, unsigned int type, size_t item_size,
				 size_t *count);

/* These return 0 for an attribute that is absent. */
uint32_t attrs_u32(struct attrs *attrs, unsigned int type);
uint64_t attrs_u64(struct attrs *attrs, unsigned int type);

/* This release knows the attribute types below @count. Reports a higher one as skipped. */
void attrs_report(struct skipped *skipped, const struct attrs *attrs, unsigned int count,
		  const char *what);

#define MALFORMED(what) "the module sent a malformed " what

#endif
