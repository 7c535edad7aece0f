// SPDX-License-Identifier: GPL-2.0
#include "probe/naming/search.h"
#include "probe/peek.h"

DEFINE_PER_CPU(struct lm_peek, lm_peek);

/* Returns where @address is on the stack. A copy that is left over from an old call gives 0. */
static unsigned long find_only(struct lm_stack_start start, unsigned long address)
{
	unsigned long sp = lm_stack_start_sp(start), found = 0, i;

	for (i = 1; sp + i * sizeof(long) < lm_search_end(current, sp); i++) {
		if (lm_peek_at(start, i) != address)
			continue;
		if (found)
			return 0;
		found = i;
	}
	return found;
}

void lm_peek_learn(const struct lm_frame *frames, unsigned int depth, struct lm_stack_start start)
{
	struct lm_peek *peek = raw_cpu_ptr(&lm_peek);
	/* While another tracer shares the tracepoint, its dispatcher is the first frame. */
	unsigned int at = lm_is_in_schedule(frames[0].value) ? 1 : 2;
	struct lm_peek_step step;

	if (depth < at + 3 || lm_function_role(frames[at].value) != LM_FUNCTION_SCHEDULE)
		return;
	if (peek->probe.address != frames[0].value) {
		struct lm_peek learnt = {
			{ frames[0].value, find_only(start, frames[at].value) },
			{ frames[at].value, find_only(start, frames[at + 1].value) },
		};

		if (!learnt.probe.next || !learnt.schedule.next)
			return;
		*peek = learnt;
	}
	if (lm_function_role(frames[at + 1].value) != LM_FUNCTION_SCHEDULE_TIMEOUT)
		return;
	step = (struct lm_peek_step){ frames[at + 1].value };
	if (step.address == peek->timeouts[0].address || step.address == peek->timeouts[1].address)
		return;
	step.next = find_only(start, frames[at + 2].value);
	if (step.next)
		peek->timeouts[!!peek->timeouts[0].address] = step;
}
