/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes the netlink records of one read into rows and waiters. Every record is validated,
 * and one that breaks the protocol fails the read. Anything that is only unknown, because
 * the module is newer, is skipped and listed in the capture's info.skipped.
 */
#ifndef LOCKMON_KERNEL_DECODE_H
#define LOCKMON_KERNEL_DECODE_H

#include "kernel/capture_record.h"
#include "model/snapshot.h"

/**
 * struct read_callbacks - a function for each kind of record, or NULL to ignore that kind
 * @row: takes a row, and the id of its user stack's sample or 0
 * @waiter: takes a wait in progress
 * @sample: takes a waiter's registers and @size bytes of its stack
 * @name_lock: returns the interned name of a per-CPU or static lock, or NULL. Its @value is
 *	the lock's address or, if that is hidden, its offset.
 * @context: passed to each callback. Their other arguments are valid only during the call.
 * @name_mount: returns an interned path at which the file system on @device is mounted, or NULL
 * @stall: takes a stall
 */
struct read_callbacks {
	void (*row)(void *context, const struct row *row, uint32_t sample);
	void (*waiter)(void *context, const struct waiter *waiter);
	void (*sample)(void *context, const struct lockmon_sample *sample,
		       const uint8_t *bytes, size_t size);
	const char *(*name_lock)(void *context, enum lockmon_label_kind kind, uint64_t value);
	void *context;
	const char *(*name_mount)(void *context, uint32_t device);
	void (*stall)(void *context, const struct stall *stall);
};

/* Set the first three members and zero the rest. */
struct decoder {
	const struct read_callbacks *callbacks;
	struct capture *capture;	/* filled in before any callback runs */
	uint64_t epoch;			/* from monotonic_epoch() */

	bool begun;
	struct hash_set labels;
};

/* Returns NULL on success, or a static string that says what is wrong with @message. */
const char *decode_record(struct decoder *decoder, const struct nlmsghdr *message);
void decoder_release(struct decoder *decoder);

#endif
