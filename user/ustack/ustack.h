/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User stacks: turns the module's samples into named frames.
 *
 * Call all of these from one thread. Background threads track mappings and unwind, so
 * a slow file or a stuck process does not block a running capture.
 */
#ifndef LOCKMON_USTACK_USTACK_H
#define LOCKMON_USTACK_USTACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct lockmon_sample;
struct ustack;

/* The function of the last frame in a stack that could not be followed to its end. */
#define USTACK_INCOMPLETE "[incomplete]"

/* Strings may hold any bytes, are NULL if not known, and are valid until ustack_stop(). */
struct ustack_frame {
	const char *function;	/* demangled */
	const char *object;	/* the base name of the program or library */
	const char *source;
	uint64_t offset;	/* in the function, or else the address in the object */
	uint32_t line;
	bool inlined;		/* into the next frame */
};

/* Returns NULL, or why this build has no user stacks. */
const char *ustack_unavailable(void);

/*
 * Starts tracking every process's mappings. Call it before starting the capture or a
 * workload. @symfs may be NULL. Returns NULL and sets errno on failure.
 */
struct ustack *ustack_start(const char *symfs);
void ustack_stop(struct ustack *us);

/* Returns 0, or the errno with which the kernel refused to report mappings. */
int ustack_events_error(const struct ustack *us);

/* Reads a running process's mappings ahead of its first sample. Does not wait. */
void ustack_expect(struct ustack *us, pid_t pid);

/* Copies a sample for unwinding. Does not wait, and drops it if too many are queued. */
void ustack_add(struct ustack *us, const struct lockmon_sample *sample,
		const uint8_t *bytes, size_t size);

/*
 * Gives the stack of the sample with that @id: a small number that is equal for
 * equal stacks, or 0 for none. Returns false while it is still being unwound.
 */
bool ustack_find(struct ustack *us, uint32_t id, uint32_t *stack);

/*
 * Waits for the queued samples, giving up if none finishes for a few seconds.
 * Afterwards, ustack_find() returns true for every sample added so far.
 */
void ustack_flush(struct ustack *us);

/*
 * Names the frames of @stack, innermost first, and returns how many there are. The
 * array is valid until the next call. The first use of a file reads its debug
 * information, which is slow, so call this only when a report is due.
 */
size_t ustack_frames(struct ustack *us, uint32_t stack, const struct ustack_frame **frames);

#endif
