// SPDX-License-Identifier: GPL-2.0
#include <asm/unwind.h>

#include "probe/x86_unwind.h"

unsigned int lm_unwind_by_kernel(struct task_struct *task, struct task_struct *stand_in,
				 struct pt_regs *regs, struct lm_frame *frames, unsigned int depth)
{
	struct unwind_state state;
	unsigned int count = 1;

	unwind_start(&state, task, regs, NULL);
	state.task = stand_in;
	for (; !unwind_done(&state) && count < depth; unwind_next_frame(&state)) {
		frames[count].value = unwind_get_return_address(&state);
		if (!frames[count].value)
			break;
		/* Some kernels report the first frame too. */
		count += count > 1 || frames[1].value != frames[0].value;
	}
	return count;
}

unsigned int lm_unwind_from(struct lm_frame *frames, unsigned int depth, struct lm_stack_start start)
{
	/* These are the registers as the call that will return to @start was made. */
	struct pt_regs regs = {
		.ip = lm_stack_start_ip(start) - 1,
		.sp = (unsigned long)(start.return_slot + 1),
		.bp = start.bp,
		.cs = __KERNEL_CS,
	};

	frames->value = lm_stack_start_ip(start);
	return lm_unwind_by_kernel(current, current, &regs, frames, depth);
}
