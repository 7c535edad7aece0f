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
 * @address: 0 if hidden. Frames with a symbol or module are equal whatever
 *	their addresses, and keep one only while all that have one agree.
 * @user: in user space
 * @inlined: inlined into the next frame
 *
 * frame_intern() fills in the rest:
 * @text: "symbol+0x1c [module]", "symbol (file:line)", "libc.so.6+0x9a1c0", ...
 * @function: the frame of the function as a whole: no offset, line, address or
 *	compiler's suffix such as ".isra.0". It compares across builds.
 * @locking: belongs to lockmon, tracing or locking code
 * @ambiguous: it has been seen at two addresses
 * @serial: numbers frames from 0, for tables on the side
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
	bool ambiguous;
	uint32_t serial;
	const char *text;
	const struct frame *function;
};

/*
 * @frames are innermost first. @serial numbers stacks from 0. A stack is @truncated if the
 * kernel had further frames, for which the capture had no room.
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
/* For a kernel stack that had room for @limit frames. It works out whether that was enough. */
const struct stack *stack_intern_captured(const struct frame *const *frames, size_t depth,
					  size_t limit);
const struct stack *stack_empty(void);
/* One frame, named "other". */
const struct stack *stack_other(void);

/* Each serial so far is below these. */
size_t frame_serials(void);
size_t stack_serials(void);
/* For sweeps: frees the frames and stacks that are not among @addresses, and renumbers. */
void stacks_retain(const struct hash_set *addresses);

/* The index of the first frame outside locking code, or the depth if none is. */
size_t stack_caller(const struct stack *stack);
/* That frame, or the unknown one. */
const struct frame *stack_caller_frame(const struct stack *stack);

/* The length of @symbol without a compiler's suffix. */
size_t symbol_base_length(const char *symbol);

#endif
