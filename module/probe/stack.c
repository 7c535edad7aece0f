// SPDX-License-Identifier: GPL-2.0
#include <linux/stacktrace.h>

#include "probe/stack.h"
#include "probe/x86_unwind.h"

/* Begins at @ip. If that is not a frame, this keeps them all. */
static unsigned int save_by_kernel(struct lm_frame *frames, unsigned int depth, unsigned long ip,
				   unsigned long *scratch)
{
	unsigned int count = stack_trace_save(scratch, depth + LM_PROBE_FRAMES, 0);
	unsigned int first = 0, i;

	while (first < count && scratch[first] != ip)
		first++;
	if (first == count)
		first = 0;
	count = min(count - first, depth);
	for (i = 0; i < count; i++)
		frames[i].value = scratch[first + i];
	lm_unhook_returns(frames, count);
	return count;
}

unsigned int lm_stack_save_interrupted(struct lm_frame *frames, unsigned int depth, unsigned long ip,
				       unsigned long *scratch)
{
	unsigned int count = save_by_kernel(frames, depth, ip, scratch);

	if (!count || frames[0].value != ip) {
		memset(frames, 0, count * sizeof(*frames));
		return 0;
	}
	/* A frame is named after the byte before it, which could be in another function. */
	frames[0].value++;
	return count;
}

unsigned int lm_stack_save_from(struct lm_frame *frames, unsigned int depth,
				struct lm_stack_start start, unsigned long *scratch)
{
	unsigned int count = save_by_kernel(frames, depth, lm_stack_start_ip(start), scratch);

	/* Some kernels cannot unwind through the trampoline that calls a kprobe's handler. */
	if (IS_ENABLED(CONFIG_X86_64) && (!count || frames[0].value != lm_stack_start_ip(start)))
		return lm_unwind_from(frames, depth, start);
	return count;
}

unsigned int lm_stack_save_slowly(struct lm_frame *frames, unsigned int depth,
				  struct lm_stack_start start, unsigned long *scratch)
{
	unsigned int count = lm_stack_save_from(frames, depth, start, scratch);

	if (__is_defined(LM_HAVE_ORC))
		lm_unwind_learn(current, frames, count, depth, start, (struct lm_frame *)scratch);
	return count;
}

unsigned int lm_stack_save_of(struct task_struct *task, struct lm_frame *frames, unsigned int depth,
			      unsigned long *scratch)
{
	if (__is_defined(LM_HAVE_ORC))
		return lm_unwind_task(task, frames, depth, (struct lm_frame *)scratch);
	return LM_HAS_FRAME_RECORDS ? lm_records_unwind_task(task, frames, depth) : 0;
}
