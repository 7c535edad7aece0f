/* SPDX-License-Identifier: GPL-2.0 */
/* Names the sites of stacks, each site once. For the thread that reports. */
#ifndef LOCKMON_USTACK_NAMES_H
#define LOCKMON_USTACK_NAMES_H

#include "ustack/unwind.h"
#include "ustack/ustack.h"

/* With inlined frames, and the mark of an incomplete stack. */
#define MAX_FRAMES 255

/* Returns how many @frames it has filled. */
size_t name_stack(struct reader *reader, const struct stack *stack,
		  struct ustack_frame frames[MAX_FRAMES]);

#endif
