/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the entries of a snapshot file's lists. Private to the file reader. */
#ifndef LOCKMON_FORMAT_SNAPSHOT_ENTRY_H
#define LOCKMON_FORMAT_SNAPSHOT_ENTRY_H

#include <jansson.h>

#include "model/snapshot.h"

struct reader {
	struct snapshot *snapshot;
	const struct frame **frames;
	size_t frame_count;
	const struct stack **stacks;
	size_t stack_count;
	bool with_stacks;	/* otherwise none were read, as none are wanted */
	bool failed;		/* the error is recorded; what is read after it is void */
};

/* Fails the reader, unless it has failed already. */
void reader_refuse(struct reader *reader, const char *key, const char *wanted);

/* A member of @object: 0 or NULL if it is absent, or bad. */
uint64_t read_number(struct reader *reader, const json_t *object, const char *key, uint64_t max);
const char *read_text(struct reader *reader, const json_t *object, const char *key);
bool read_flag(struct reader *reader, const json_t *object, const char *key);
/* In nanoseconds, from microseconds. */
uint64_t read_moment(struct reader *reader, const json_t *object, const char *key);
/* A type that this release does not know reads as "unknown". */
enum lockmon_type read_type(struct reader *reader, const json_t *name);

void read_frame(struct reader *reader, const json_t *entry);
void read_stack(struct reader *reader, const json_t *entry);
void read_row(struct reader *reader, const json_t *entry);
void read_waiter(struct reader *reader, const json_t *entry);

#endif
