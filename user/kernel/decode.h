/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the records of one read into the model. Nothing in a record is trusted:
 * whatever breaks the protocol is refused, never patched up. What is merely unknown,
 * because the module is newer, is skipped and listed in the capture's info.skipped.
 */
#ifndef LOCKMON_KERNEL_DECODE_H
#define LOCKMON_KERNEL_DECODE_H

#include <libmnl/libmnl.h>

#include "model/capture_info.h"
#include "model/snapshot.h"

/* A CAPTURE record. */
struct capture {
	char name[LOCKMON_MAX_NAME];	/* empty if temporary */
	struct capture_info info;
	char note[LOCKMON_MAX_NOTE];
	size_t note_size;
};

/**
 * struct record_sink - where records go. A NULL function drops its kind.
 * @row: takes a row, and the id of its user stack's sample or 0
 * @waiter: takes a wait in progress
 * @sample: takes a waiter's registers and @size bytes of its stack
 * @name_lock: the interned name, or NULL, of a LOCKMON_LABEL_PERCPU or _STATIC,
 *	by its address or, if that is hidden, its offset
 * @context: passed to each. Their other arguments last only for the call.
 */
struct record_sink {
	void (*row)(void *context, const struct row *row, uint32_t sample);
	void (*waiter)(void *context, const struct waiter *waiter);
	void (*sample)(void *context, const struct lockmon_sample *sample,
		       const uint8_t *bytes, size_t size);
	const char *(*name_lock)(void *context, enum lockmon_label_kind kind, uint64_t value);
	void *context;
};

/* Set the first three members and zero the rest. */
struct decoder {
	const struct record_sink *sink;
	struct capture *capture;	/* filled in before anything goes to the sink */
	uint64_t epoch;			/* the time since 1970 of monotonic zero */

	bool begun;
	struct hash_set labels;
};

/* These return NULL, or what is wrong with @message. */
const char *decode_record(struct decoder *decoder, const struct nlmsghdr *message);
const char *decode_capture(struct capture *capture, const struct nlmsghdr *message);
void decoder_release(struct decoder *decoder);

#endif
