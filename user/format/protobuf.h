/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the protocol buffer encoding as a pprof profile needs. */
#ifndef LOCKMON_FORMAT_PROTOBUF_H
#define LOCKMON_FORMAT_PROTOBUF_H

#include <stdio.h>

#include "util/util.h"

/* Zero is empty. It owns @bytes until it is moved or written. */
struct message {
	unsigned char *bytes;
	size_t length;
	size_t size;
};

/* Appends a bare varint with no field number, as an item of a packed list. */
void message_put_varint(struct message *message, uint64_t value);
void message_put_number(struct message *message, unsigned int field, uint64_t value);
void message_put_text(struct message *message, unsigned int field, const char *text);
/* Appends @inner, a message or a packed list, and frees it. */
void message_move_in(struct message *message, unsigned int field, struct message *inner);

/* Frees @message. Returns 0, or -1 with an error. */
int message_write_gzipped(FILE *out, struct message *message);

#endif
