/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User stacks: turns the module's samples into named frames.
 *
 * Call everything here from one thread. Threads of its own follow mappings and
 * unwind, so that a slow file or a stuck process never holds up the caller.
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

/* Strings are any bytes, NULL if not known, and last until ustack_stop(). */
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
 * Starts following every process's mappings: call it before the capture starts
 * and before a workload is let go. @symfs may be NULL. Returns NULL with errno.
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

/* Waits a few seconds at most, after which ustack_find() answers for all samples so far. */
void ustack_flush(struct ustack *us);

/*
 * Names the frames of @stack, innermost first, and returns how many there are.
 * The array lasts until the next call. The first use of a file reads its debug
 * information, so leave this until a report is due.
 */
size_t ustack_frames(struct ustack *us, uint32_t stack, const struct ustack_frame **frames);

#endif
