// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "format/protobuf.h"
#include "util/error.h"

#define WIRE_VARINT	0
#define WIRE_BYTES	2
#define VARINT_MAX	10

static void make_room(struct message *message, size_t more)
{
	if (message->size - message->length >= more)
		return;
	message->size = 2 * (message->length + more) + 64;
	message->bytes = xreallocarray(message->bytes, message->size, 1);
}

void message_put_varint(struct message *message, uint64_t value)
{
	make_room(message, VARINT_MAX);
	for (; value > 0x7f; value >>= 7)
		message->bytes[message->length++] = 0x80 | (value & 0x7f);
	message->bytes[message->length++] = value;
}

void message_put_number(struct message *message, unsigned int field, uint64_t value)
{
	message_put_varint(message, field << 3 | WIRE_VARINT);
	message_put_varint(message, value);
}

static void put_bytes(struct message *message, unsigned int field, const unsigned char *bytes,
		      size_t length)
{
	message_put_varint(message, field << 3 | WIRE_BYTES);
	message_put_varint(message, length);
	make_room(message, length);
	memcpy(message->bytes + message->length, bytes, length);
	message->length += length;
}

void message_put_text(struct message *message, unsigned int field, const char *text)
{
	put_bytes(message, field, (const unsigned char *)text, strlen(text));
}

void message_move_in(struct message *message, unsigned int field, struct message *inner)
{
	put_bytes(message, field, inner->bytes, inner->length);
	free(inner->bytes);
}

int message_write_gzipped(FILE *out, struct message *message)
{
	gzFile gzip = gzdopen(dup(fileno(out)), "wb1");
	bool written = gzip && gzfwrite(message->bytes, message->length, 1, gzip) == 1;

	free(message->bytes);
	if (gzclose(gzip) != Z_OK || !written)
		return fail("cannot write the profile: %m");
	return 0;
}
