// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/stacktrace.h>

#include "probe/context.h"
#include "probe/stack.h"

/* The kernel's own account of the stack, from @origin out if that is in it. */
static unsigned int save_reference(struct lm_frame *frames, unsigned int depth,
				   struct lm_origin origin, unsigned long *scratch)
{
	unsigned int count = stack_trace_save(scratch, depth + LM_PROBE_FRAMES, 0);
	unsigned long ip = lm_origin_ip(origin);
	unsigned int first = 0, i;

	while (first < count && scratch[first] != ip)
		first++;
	if (first == count)
		first = 0;
	count = min(count - first, depth);
	for (i = 0; i < count; i++)
		frames[i].value = scratch[first + i];
	return count;
}

#if defined(LM_VERIFY) && defined(LM_FAST_UNWIND)
static atomic_long_t checked, differed, missed;

module_param_named(unwind_checked, checked.counter, ullong, 0444);
module_param_named(unwind_differed, differed.counter, ullong, 0444);
module_param_named(unwind_missed, missed.counter, ullong, 0444);

void lm_stack_verify(const struct lm_frame *frames, const struct lm_frame *end, unsigned int depth,
		     struct lm_origin origin, unsigned long *scratch)
{
	struct lm_frame reference[LOCKMON_MAX_DEPTH];
	unsigned int count, expected;

	if (!end) {
		atomic_long_inc(&missed);
		return;
	}
	count = end - frames;
	expected = save_reference(reference, depth, origin, scratch);
	atomic_long_inc(&checked);
	/* Only an interrupt's stack may end before the reference does. */
	if (count > expected || (count < expected && lm_in_task()) ||
	    memcmp(frames, reference, count * sizeof(*frames)))
		atomic_long_inc(&differed);
}
#endif

unsigned int lm_stack_save_slowly(struct lm_frame *frames, unsigned int depth,
				  struct lm_origin origin, unsigned long *scratch)
{
	unsigned int count = save_reference(frames, depth, origin, scratch);

	lm_unwind_learn(frames, count, depth, origin, (struct lm_frame *)scratch);
	return count;
}
