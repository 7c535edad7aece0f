/* SPDX-License-Identifier: GPL-2.0 */
/* Interned frames and stacks. */
#ifndef LOCKMON_MODEL_STACK_H
#define LOCKMON_MODEL_STACK_H

#include "model/intern.h"

#define STACK_MAX_DEPTH 1024

/**
 * struct frame - a place in the code. Strings are interned, or NULL if unknown.
 * @symbol: the function
 * @module: the kernel module or user ELF file; NULL for the kernel itself
 * @file: the source file, with @line
 * @offset: from @symbol; without one, from the start of @module
 * @address: 0 if hidden. Frames with a symbol or module are equal even if their addresses
 *	differ, as they do between boots. If they do differ, this becomes 0.
 * @user: in user space
 * @inlined: inlined into the next frame
 *
 * frame_intern() fills in the rest:
 * @text: "symbol+0x1c [module]", "symbol (file:line)", "libc.so.6+0x9a1c0", ...
 * @function: the frame of the function as a whole: no offset, line, address or
 *	compiler's suffix such as ".isra.0". It compares across builds.
 * @locking: belongs to lockmon, tracing or locking code
 * @waiting: belongs to the scheduler, or to a general way of sleeping
 * @scheduler: a stack that begins with it is a sleeping task's
 * @ambiguous: it has been seen at two addresses
 * @serial: a number from 0 up, for indexing arrays of per-frame data
 */
struct frame {
	const char *symbol;
	const char *module;
	const char *file;
	uint64_t offset;
	uint64_t address;
	uint32_t line;
	bool user;
	bool inlined;

	bool locking;
	bool waiting;
	bool scheduler;
	bool ambiguous;
	uint32_t serial;
	const char *text;
	const struct frame *function;
};

/*
 * @frames are innermost first. @serial is a number from 0 up, for indexing arrays of
 * per-stack data. @truncated means that the real stack was deeper than the capture could
 * keep.
 */
struct stack {
	uint32_t serial;
	uint16_t depth;
	bool truncated;
	const struct frame *frames[];
};

const struct frame *frame_intern(const struct frame *frame);
const struct frame *frame_unknown(void);
/* Frames beyond STACK_MAX_DEPTH are dropped. */
const struct stack *stack_intern(const struct frame *const *frames, size_t depth);
const struct stack *stack_intern_marked(const struct frame *const *frames, size_t depth,
					bool truncated);
/*
 * Interns a kernel stack that was captured with room for @limit frames. It is marked as
 * truncated if it fills that room and does not end at a kernel entry point.
 */
const struct stack *stack_intern_captured(const struct frame *const *frames, size_t depth,
					  size_t limit);
const struct stack *stack_empty(void);
/* One frame, named "other". */
const struct stack *stack_other(void);

/* Upper bounds on the serials so far, for sizing arrays. */
size_t frame_serials(void);
size_t stack_serials(void);
/* For the garbage collector: frees frames and stacks not in @addresses, and renumbers the rest. */
void stacks_retain(const struct hash_set *addresses);

/*
 * The index of the first frame outside locking code, or the depth if none is. If the stack
 * begins in the scheduler, the ways of sleeping are skipped too.
 */
size_t stack_caller(const struct stack *stack);
/* That frame, or the unknown one. */
const struct frame *stack_caller_frame(const struct stack *stack);

/* Drops the frames in which a holder's @stack, which may be NULL, wakes the next one. */
const struct stack *stack_before_waking(const struct stack *stack);

/* The length of @symbol without a compiler's suffix. */
size_t symbol_base_length(const char *symbol);

#endif
