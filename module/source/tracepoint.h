/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints that lockmon attaches to. Process context; attach.c serialises. */
#ifndef LM_SOURCE_TRACEPOINT_H
#define LM_SOURCE_TRACEPOINT_H

#include "source/source.h"

/* The end is attached before the beginning, so that no wait begins and then never ends. */
enum lm_tracepoint {
	LM_TRACE_END,
	LM_TRACE_BEGIN,
	LM_TRACE_RELEASE,
	LM_TRACE_FORK,
	LM_TRACE_RMDIR,
	LM_TRACE_MKDIR,
	LM_TRACE_SWITCH,
	LM_TRACE_WAKING,
	LM_TRACE_TIMER,
	LM_TRACE_COUNT
};

void lm_tracepoints_init(void);
/* Returns NULL if this kernel lacks the tracepoint. */
struct lm_source *lm_tracepoint_source(enum lm_tracepoint which);

#endif /* LM_SOURCE_TRACEPOINT_H */
