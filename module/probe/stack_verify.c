// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>

#include "probe/context.h"
#include "probe/stack.h"
#include "probe/stopwatch.h"

static atomic_t checked, differed, missed;

module_param_named(unwind_checked, checked.counter, int, 0444);
module_param_named(unwind_differed, differed.counter, int, 0444);
module_param_named(unwind_missed, missed.counter, int, 0444);

void lm_stack_verify(const struct lm_frame *frames, const struct lm_frame *end, unsigned int depth,
		     struct lm_stack_start start, unsigned long *scratch)
{
	struct lm_frame reference[LOCKMON_MAX_DEPTH];
	cycles_t began = get_cycles();
	unsigned int count, expected;

	if (!end) {
		atomic_inc(&missed);
		return;
	}
	count = end - frames;
	expected = lm_stack_save_from(reference, depth, start, scratch);
	atomic_inc(&checked);
	/* The cached unwinder may stop early only at the entry of an interrupt. */
	if (count > expected || (count < expected && lm_in_task()) ||
	    memcmp(frames, reference, count * sizeof(*frames)))
		atomic_inc(&differed);
	raw_cpu_add(lm_stopwatch_started, get_cycles() - began);
}
