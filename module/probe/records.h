/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds by frame records, on a kernel that keeps them. Each holds the address of the caller's
 * record, and then the return address. stack_trace_save() follows the same chain, but its checks
 * on each frame cost several times all the rest of a wait.
 *
 * Probe context; no locks. It reads nothing outside the task's own stack.
 */
#ifndef LM_PROBE_RECORDS_H
#define LM_PROBE_RECORDS_H

#include <linux/sched.h>

#include "compat/stack.h"

/*
 * Fills in frames up to @limit, and returns their end. Returns NULL for a stack that needs the
 * kernel's unwinder: an interrupt's, or one whose return addresses a tracer has replaced.
 */
struct lm_frame *lm_records_unwind(struct lm_frame *frames, const struct lm_frame *limit,
				   struct lm_stack_start start);
/* Fills in up to @depth frames for a @task that is not running, and returns how many. */
unsigned int lm_records_unwind_task(struct task_struct *task, struct lm_frame *frames,
				    unsigned int depth);

#endif /* LM_PROBE_RECORDS_H */
