/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the values and list entries of a snapshot file. Private to its reader. */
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
	bool with_stacks;	/* otherwise none were read, as none are wanted */
	bool failed;		/* the error is recorded; what is read after it is void */
};

/* A member of @object. It is 0, NULL or empty if absent, or if it fails the reader. */
uint64_t read_number(struct snapshot_reader *reader, struct json_members *object, const char *key,
		     uint64_t max);
const char *read_text(struct snapshot_reader *reader, struct json_members *object, const char *key);
bool read_flag(struct snapshot_reader *reader, struct json_members *object, const char *key);
/* In nanoseconds, from microseconds. */
uint64_t read_moment(struct snapshot_reader *reader, struct json_members *object, const char *key);
/* Returns how many elements it has, which may be @room at most. */
size_t read_array(struct snapshot_reader *reader, struct json_members *object, const char *key,
		  struct json_slice *elements, size_t room);
void read_object(struct snapshot_reader *reader, struct json_members *object, const char *key,
		 struct json_members *member);

uint64_t read_hex(struct snapshot_reader *reader, struct json_members *object, const char *key);
/* The index of the member's value in @words; 0 if it is absent, and @fallback if it is new. */
uint32_t read_word(struct snapshot_reader *reader, struct json_members *object, const char *key,
		   const char *const *words, size_t count, uint32_t fallback);

/* LOCKMON_TYPE_COUNT for a type that this release does not know, which it lists as skipped. */
enum lockmon_type read_type(struct snapshot_reader *reader, struct json_slice name);
/* Lists as skipped each member of @object that has not been read. @what says what they are. */
void skip_unread(struct snapshot_reader *reader, struct json_members *object, const char *what);

void read_frame(struct snapshot_reader *reader, struct json_slice text);
void read_truncated(struct snapshot_reader *reader, struct json_slice text);
void read_stack(struct snapshot_reader *reader, struct json_slice text);
void read_row(struct snapshot_reader *reader, struct json_slice text);
void read_waiter(struct snapshot_reader *reader, struct json_slice text);

#endif
