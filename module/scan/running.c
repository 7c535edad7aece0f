// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/smp.h>
#include <linux/stacktrace.h>

#include "compat/rcu.h"
#include "naming/frame.h"
#include "naming/symbol.h"
#include "probe/stack.h"
#include "scan/running.h"

#define PATIENCE (HZ / 10)

/* Whoever raises @users from 0 owns this, until both it and the other CPU have finished. */
static struct {
	atomic_t users;
	call_single_data_t call;
	pid_t id;
	unsigned int depth;
	unsigned long frames[LM_PROBE_FRAMES + LOCKMON_HOLDER_DEPTH];
	struct lm_symbol symbol;
} request;

/* This runs in an interrupt on the other CPU. */
static void answer(void *unused)
{
	if (current->pid == request.id)
		request.depth = stack_trace_save(request.frames, ARRAY_SIZE(request.frames), 0);
	atomic_dec_return_release(&request.users);
}

/*
 * This kind of interrupt does not say where it arrived, so look for its entry by name. It may have
 * arrived in a softirq, so the task's own frames are those after the last entry.
 */
static void copy_interrupted(struct lm_activity *activity)
{
	const unsigned long *end = request.frames + request.depth, *first = end, *frame;
	bool in_exception = false;

	for (frame = request.frames; frame < end; frame++) {
		lm_symbol_find_caller(&request.symbol, *frame);
		if (lm_frame_begins_interrupt(lm_frame_kind(request.symbol.name), &in_exception))
			first = frame + 1;
	}
	/* A frame is named after the byte before it, as suits a return address. */
	for (frame = first; frame < end && activity->depth < LOCKMON_HOLDER_DEPTH; frame++)
		activity->frames[activity->depth++].value = *frame + (frame == first);
}

void lm_running_stack(pid_t id, unsigned int cpu, struct lm_activity *activity)
{
	unsigned long deadline = jiffies + PATIENCE;

	if (atomic_cmpxchg(&request.users, 0, 2))
		return;
	request.id = id;
	request.depth = 0;
	request.call.func = answer;
	if (smp_call_function_single_async(cpu, &request.call))
		atomic_dec(&request.users);
	while (atomic_read(&request.users) > 1 && time_before(jiffies, deadline))
		usleep_range(100, 200);
	if (atomic_read_acquire(&request.users) == 1)
		copy_interrupted(activity);
	atomic_dec_return_release(&request.users);
}

void lm_running_exit(void)
{
	while (atomic_read(&request.users))
		msleep(20);
	/* The other CPU may still be on its way out of answer(). */
	lm_synchronize();
}
