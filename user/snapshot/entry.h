/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the values and list entries of a snapshot file. Private to its reader. */
#ifndef LOCKMON_SNAPSHOT_ENTRY_H
#define LOCKMON_SNAPSHOT_ENTRY_H

#include "model/snapshot.h"
#include "snapshot/json_split.h"

struct reader {
	struct snapshot *snapshot;
	const struct frame **frames;
	size_t frame_count;
	const struct stack **stacks;
	size_t stack_count;
	bool with_stacks;	/* otherwise none were read, as none are wanted */
	bool failed;		/* the error is recorded; what is read after it is void */
};

/* A member of @object. It is 0, NULL or empty if absent, or if it fails the reader. */
uint64_t read_number(struct reader *reader, const struct object *object, const char *key,
		     uint64_t max);
const char *read_text(struct reader *reader, const struct object *object, const char *key);
bool read_flag(struct reader *reader, const struct object *object, const char *key);
/* In nanoseconds, from microseconds. */
uint64_t read_moment(struct reader *reader, const struct object *object, const char *key);
/* Returns how many elements it has, which may be @room at most. */
size_t read_array(struct reader *reader, const struct object *object, const char *key,
		  struct piece *elements, size_t room);
void read_object(struct reader *reader, const struct object *object, const char *key,
		 struct object *member);

enum lockmon_type read_type(struct reader *reader, struct piece name);

void read_frame(struct reader *reader, struct piece text);
void read_stack(struct reader *reader, struct piece text);
void read_row(struct reader *reader, struct piece text);
void read_waiter(struct reader *reader, struct piece text);

#endif
