/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the values and list entries of a snapshot file. Only read.c uses this. */
#ifndef LOCKMON_SNAPSHOT_ENTRY_H
#define LOCKMON_SNAPSHOT_ENTRY_H

#include "model/snapshot.h"
#include "snapshot/json_split.h"
#include "util/list.h"

struct snapshot_reader {
	struct snapshot *snapshot;
	struct skipped *skipped;
	struct id_list truncated;	/* the numbers of the stacks that were cut short */
	bool guess_truncated;		/* the file does not list those */
	const struct frame **frames;
	size_t frame_count;
	const struct stack **stacks;
	size_t stack_count;
	bool with_stacks;	/* false if no stacks are wanted, so none were read */
	bool failed;		/* an error is recorded; ignore any values read since */
};

/*
 * Each reads a member of @object, and returns 0, NULL or false if it is absent. An invalid
 * member also records an error and sets reader->failed, so callers can check once at the
 * end.
 */
uint64_t read_number(struct snapshot_reader *reader, struct json_members *object, const char *key,
		     uint64_t max);
const char *read_text(struct snapshot_reader *reader, struct json_members *object, const char *key);
bool read_flag(struct snapshot_reader *reader, struct json_members *object, const char *key);
/* The file has microseconds, and this returns nanoseconds. */
uint64_t read_timestamp(struct snapshot_reader *reader, struct json_members *object,
			const char *key);
/* Fills @elements and returns their number. More than @room is an error. */
size_t read_array(struct snapshot_reader *reader, struct json_members *object, const char *key,
		  struct json_slice *elements, size_t room);
void read_object(struct snapshot_reader *reader, struct json_members *object, const char *key,
		 struct json_members *member);

uint64_t read_hex(struct snapshot_reader *reader, struct json_members *object, const char *key);
/* Returns the value's index in @words, 0 if it is absent, or @fallback if it is not in @words. */
uint32_t read_word(struct snapshot_reader *reader, struct json_members *object, const char *key,
		   const char *const *words, size_t count, uint32_t fallback);

/* LOCKMON_TYPE_COUNT for a type that this release does not know, which it lists as skipped. */
enum lockmon_type read_type(struct snapshot_reader *reader, struct json_slice name);
/* Reports each unread member of @object as skipped. @what describes them, as in "row field". */
void skip_unread(struct snapshot_reader *reader, struct json_members *object, const char *what);

void read_frame(struct snapshot_reader *reader, struct json_slice text);
void read_truncated(struct snapshot_reader *reader, struct json_slice text);
void read_stack(struct snapshot_reader *reader, struct json_slice text);
void read_row(struct snapshot_reader *reader, struct json_slice text);
void read_waiter(struct snapshot_reader *reader, struct json_slice text);
void read_stall(struct snapshot_reader *reader, struct json_slice text);

#endif
