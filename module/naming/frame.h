/* SPDX-License-Identifier: GPL-2.0 */
/* What a frame's name says about the stack that it is in. Any context; there is no state. */
#ifndef LM_NAMING_FRAME_H
#define LM_NAMING_FRAME_H

#include <linux/types.h>

enum lm_frame_kind {
	LM_FRAME_ORDINARY,
	LM_FRAME_TRACER,	/* a tracer has put it between a function and its caller */
	LM_FRAME_HOOK,		/* a tracer has put it in place of the true return address */
	LM_FRAME_EXCEPTION,	/* the handler of a fault or a trap */
	LM_FRAME_INTERRUPT,	/* an interrupt enters the kernel here */
	LM_FRAME_ENTRY,		/* both interrupts and exceptions do */
};

enum lm_frame_kind lm_frame_kind(const char *function);

/*
 * Whether a frame is where an interrupt entered the kernel. Call it for each frame, innermost
 * first, with *@in_exception false to begin with.
 */
static inline bool lm_frame_begins_interrupt(enum lm_frame_kind kind, bool *in_exception)
{
	bool begins = kind == LM_FRAME_INTERRUPT || (kind == LM_FRAME_ENTRY && !*in_exception);

	if (kind >= LM_FRAME_EXCEPTION)
		*in_exception = kind == LM_FRAME_EXCEPTION;
	return begins;
}

#endif /* LM_NAMING_FRAME_H */
