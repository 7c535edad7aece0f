// SPDX-License-Identifier: GPL-2.0
#include "probe/stack.h"
#include "scan/task.h"

#define JUST_PREEMPTED_NS (20 * NSEC_PER_MSEC)

bool lm_task_still_sleeps(const struct task_struct *task, unsigned long switches)
{
	/* What the caller read from the task comes before this check. */
	smp_rmb();
	return lm_task_is_asleep(task) && !READ_ONCE(task->on_cpu) &&
	       lm_task_switches(task) == switches;
}

void lm_task_activity(struct task_struct *task, struct lm_activity *activity)
{
	unsigned long scratch[LOCKMON_HOLDER_DEPTH], switches, flags;
	struct lm_activity found = {};

	*activity = (struct lm_activity){};
	if (!lm_task_pin(task, &flags)) {
		activity->state = READ_ONCE(task->on_cpu) ? LOCKMON_STATE_RUNNING : LOCKMON_STATE_UNKNOWN;
		return;
	}
	switches = lm_task_switches(task);
	activity->state = lm_task_off_cpu_state(task, lm_task_is_asleep(task) ? lm_task_state(task) :
										TASK_RUNNING);
	/* The scan itself may just have taken the CPU from it. */
	if (activity->state == LOCKMON_STATE_RUNNABLE && task_cpu(task) == smp_processor_id() &&
	    lm_task_idle_for(task) < JUST_PREEMPTED_NS)
		activity->state = LOCKMON_STATE_RUNNING;
	found.depth = lm_stack_save_of(task, found.frames, LOCKMON_HOLDER_DEPTH, scratch);
	/* A runnable task needs no wake-up, so it may have run while its stack was read. */
	smp_rmb();
	if (!READ_ONCE(task->on_cpu) && lm_task_switches(task) == switches) {
		activity->depth = found.depth;
		memcpy(activity->frames, found.frames, found.depth * sizeof(*found.frames));
	}
	lm_task_unpin(task, flags);
}
