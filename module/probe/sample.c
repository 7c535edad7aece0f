// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <asm/irq_regs.h>

#include "compat/regs.h"
#include "compat/sched.h"
#include "probe/active.h"
#include "probe/naming/function.h"
#include "probe/naming/search.h"
#include "probe/sample.h"
#include "probe/staged.h"
#include "probe/timeline.h"
#include "probe/wait.h"

/* The slow path, which says what type of lock it is, is among this many frames. */
#define SPIN_DEPTH 3U
/* After a longer gap, the tick was probably stopped, or sampling was. */
#define LONGEST_GAP_NS (200 * NSEC_PER_MSEC)

/**
 * struct sampler - what one CPU's last sample found
 * @spun_at: when the last sample was, if it found spinning; else 0
 * @task: the task that was running then, which is only compared
 * @switches: how often that task had been switched out
 */
struct sampler {
	u64 spun_at;
	const struct task_struct *task;
	unsigned long switches;
};

static DEFINE_PER_CPU(struct sampler, samplers);
DEFINE_PER_CPU(u64, lm_sample_due);

/* Whether the task was spinning at the last sample too, and has kept the CPU since. */
static bool continues(struct sampler *sampler, u64 now)
{
	bool same = sampler->spun_at && now - sampler->spun_at < LONGEST_GAP_NS &&
		    sampler->task == current && sampler->switches == lm_task_switches(current);

	sampler->task = current;
	sampler->switches = lm_task_switches(current);
	return same;
}

/* Whether the code at @address belongs to a lock whose spinning can be sampled. */
static bool may_spin(unsigned long address)
{
	unsigned int role = lm_function_role(address);

	return role >= LM_FUNCTION_SPINS_ON_OWNER ||
	       BIT(role) & (LM_TYPE(SPINLOCK) | LM_OPTIMISTIC_TYPES);
}

/* Whether the capture is already timing what this CPU is doing, or has rejected that wait. */
static bool is_timed(const struct lm_probe_state *state)
{
	const struct lm_cpu_state *cpu = raw_cpu_ptr(&lm_cpu_state);

	return (cpu->nr_spins && lm_probe_state_takes(state, cpu->top.type, cpu->top.origin)) ||
	       (lm_in_task() && lm_waiter_find_any(&state->waiters, current));
}

/* A stack leaves out the caller of a function that has no frame. Returns the new depth. */
static unsigned int add_leafs_caller(struct lm_frame *frames, unsigned int depth, struct pt_regs *regs)
{
	unsigned long caller = lm_leaf_return_address(regs);

	if (depth < 2 || lm_function_role(frames[0].value) < LM_FUNCTION_SPINS_ON_OWNER ||
	    frames[1].value == caller || lm_function_role(caller) >= LM_FUNCTION_OTHER)
		return depth;

	memmove(frames + 2, frames + 1, (depth - 1) * sizeof(*frames));
	frames[1].value = caller;
	return depth + 1;
}

/*
 * Returns whether the code at @ip is spinning, and if so counts that if the capture wants it.
 * @since is the time of the last sample if this one continues it, and is otherwise 0.
 */
static bool count(struct lm_probe_state *state, struct pt_regs *regs, unsigned long ip,
		  u64 since, u64 now)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);
	/* This slot is for the next spinning wait, so it is free once it has been counted. */
	struct lm_waiter *waiter = lm_probe_state_spin(cpu, raw_cpu_read(lm_cpu_state.nr_spins));
	unsigned int depth, position;
	struct lm_search search;
	enum lockmon_type type;

	/* The cached unwinder would fill up with rules for every instruction of the loop. */
	depth = lm_stack_save_interrupted(cpu->frames, max(state->lock_depth, SPIN_DEPTH), ip,
					  cpu->scratch);
	if (IS_ENABLED(CONFIG_ARM64))
		depth = add_leafs_caller(cpu->frames, depth, regs);
	type = lm_find_slow_path(cpu->frames, 0, min(depth, SPIN_DEPTH), &position);
	if (!lm_types_have(READ_ONCE(state->sampled_types), type))
		return false;
	search = lm_search_spinner(regs, type, lm_function_role(ip) == LM_FUNCTION_OSQ_LOCK);
	if (!search.found || !lm_filter_wants_lock(state->filter, search.lock, type))
		return search.found;
	if (type == LOCKMON_TYPE_SPINLOCK && search.lock)
		lm_suspect_list(&state->suspects, search.lock, now);
	lm_wait_count_ended(state, cpu);
	depth = min(depth, state->lock_depth);
	memcpy(waiter->key.frames, cpu->frames, depth * sizeof(*cpu->frames));
	lm_key_set_depth(&waiter->key, depth);
	lm_wait_fill_indirect(state, cpu, waiter, search.lock, type, LM_WAITER_SAMPLED, 0);
	/* A virtual CPU misses ticks while its host runs something else. */
	lm_account_sample(state, cpu, waiter, since ? now - since : TICK_NSEC);
	lm_watchdog_sample(&state->watchdog, waiter, cpu->long_spin, since, now);
	return true;
}

/* Returns whether the code at @regs is spinning. */
static bool take(struct sampler *sampler, struct pt_regs *regs, u64 now)
{
	unsigned long ip = instruction_pointer(regs);
	struct lm_probe_state *state;
	bool spinning = false;
	u64 since;

	/* The loops call small functions, such as the one that asks whether a CPU is running. */
	if (!may_spin(ip))
		ip = lm_leaf_return_address(regs);
	if (!may_spin(ip) || lm_is_staging(current) ||
	    raw_cpu_read(lm_cpu_state.nr_spins) == LM_MAX_SPINS)
		return false;
	since = continues(sampler, now) ? sampler->spun_at : 0;
	lm_context_enter_trap();
	lm_for_each_active(state)
		if (state->sampled_types && lm_filter_wants_context(state->filter) && !is_timed(state))
			spinning |= count(state, regs, ip, since, now);
	lm_context_leave_trap();
	return spinning;
}

/*
 * Nothing that is exported says which timer is the tick. A busy CPU has a tick in every
 * period, though, so taking one interrupt in each period gives the same rate.
 */
static bool is_due(u64 now)
{
	u64 due = raw_cpu_read(lm_sample_due);

	if (now < due)
		return false;
	raw_cpu_write(lm_sample_due, max_t(u64, due + TICK_NSEC, now + TICK_NSEC / 2));
	return true;
}

/* @regs are in the kernel. @spinning says that a sample has just found them spinning. */
static void watch_holders(const struct pt_regs *regs, bool spinning, u64 now)
{
	unsigned long lock = raw_cpu_read(lm_cpu_state.top.lock);
	struct lm_probe_state *state;

	lm_for_each_active(state) {
		if (lock)
			lm_suspect_list(&state->suspects, lock, now);
		else if (!spinning && !in_serving_softirq() &&
			 !may_spin(instruction_pointer((struct pt_regs *)regs)))
			lm_suspect_check(&state->suspects, state->holders, regs,
					 raw_cpu_ptr(state->cpu)->scratch, now);
	}
	if (!in_serving_softirq())
		lm_timeline_tick(regs, lm_active_wants_timelines(), spinning || lock, now);
}

void lm_sample(void)
{
	struct sampler *sampler = raw_cpu_ptr(&samplers);
	struct pt_regs *regs = get_irq_regs();
	struct lm_probe_state *state;
	unsigned long flags;
	bool spinning;
	u64 now;

	if (!regs || !lm_probe_enter(&flags))
		return;
	now = lm_event_time();
	if (is_due(now)) {
		spinning = !user_mode(regs) && take(sampler, regs, now);
		sampler->spun_at = spinning ? now : 0;
		if (user_mode(regs))
			lm_suspect_calibrate();
		else
			watch_holders(regs, spinning, now);
		lm_for_each_active(state)
			lm_watchdog_tick(&state->watchdog, now);
	}
	lm_probe_leave(flags);
}
