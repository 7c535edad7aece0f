// SPDX-License-Identifier: GPL-2.0
#include "compat/switched.h"
#include "probe/records.h"

#define RECORD_SIZE (2 * sizeof(long))

/* Moves *@next past the frames that it finds. Returns false if the chain broke off. */
static __always_inline bool follow(struct task_struct *task, struct lm_frame **next,
				   const struct lm_frame *limit, unsigned long record)
{
	/* Each record must be above this. */
	unsigned long low = (unsigned long)task_stack_page(task), address;
	/* The registers from user space are at the top of the stack. */
	unsigned long top = (unsigned long)task_pt_regs(task);
	const struct pt_regs *regs;

	for (; *next < limit; ++*next) {
		if (unlikely((record <= low) | (record > top - RECORD_SIZE)))
			return !record || record - top < sizeof(*regs) || low + RECORD_SIZE + sizeof(long) >= top;
		regs = lm_record_registers(record);
		if (likely(!regs)) {
			low = record;
			address = READ_ONCE_NOCHECK(((const unsigned long *)record)[1]);
			record = READ_ONCE_NOCHECK(((const unsigned long *)record)[0]);
		} else {
			if ((unsigned long)(regs + 1) > top)
				return false;
			low = (unsigned long)(regs + 1) - RECORD_SIZE;
			address = instruction_pointer((struct pt_regs *)regs);
			record = frame_pointer((struct pt_regs *)regs);
		}
		if (unlikely(!address))
			return false;
		(*next)->value = lm_return_address(address);
	}
	return true;
}

struct lm_frame *lm_records_unwind(struct lm_frame *frames, const struct lm_frame *limit,
				   struct lm_stack_start start)
{
	struct lm_frame *next = frames + 1;

	frames->value = lm_stack_start_ip(start);
	return likely(!lm_returns_are_hooked(current) &&
		      follow(current, &next, limit, lm_stack_start_record(start))) ? next : NULL;
}

unsigned int lm_records_unwind_task(struct task_struct *task, struct lm_frame *frames,
				    unsigned int depth)
{
	struct lm_frame *next = frames + 1;

	frames->value = lm_stack_start_ip(lm_switched_start(task));
	follow(task, &next, frames + depth, lm_switched_record(task));
	return next - frames;
}
