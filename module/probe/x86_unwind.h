/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the kernel's unwinder from a chosen place, which only x86 lets a module do. Both functions
 * return how many of @depth @frames are filled in. Probe context; no locks.
 */
#ifndef LM_PROBE_X86_UNWIND_H
#define LM_PROBE_X86_UNWIND_H

#include "compat/stack.h"

/*
 * Begins at @regs or, if that is NULL, where @task was switched out. The caller sets the first frame.
 * Return addresses that a tracer has replaced are looked up in @stand_in, which may be @task.
 */
unsigned int lm_unwind_by_kernel(struct task_struct *task, struct task_struct *stand_in,
				 struct pt_regs *regs, struct lm_frame *frames, unsigned int depth);
/* Begins at @start on the current stack, and never looks at the frames below it. */
unsigned int lm_unwind_from(struct lm_frame *frames, unsigned int depth, struct lm_stack_start start);

#endif /* LM_PROBE_X86_UNWIND_H */
