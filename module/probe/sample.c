// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <asm/irq_regs.h>

#include "compat/regs.h"
#include "compat/sched.h"
#include "probe/active.h"
#include "probe/naming/function.h"
#include "probe/naming/search.h"
#include "probe/sample.h"
#include "probe/wait.h"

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

/*
 * Returns the time that a sample of spinning stands for. A virtual CPU misses ticks while
 * its host runs something else, so if the task was spinning at the last sample too, and has
 * kept the CPU, all the time since then counts.
 */
static u64 weigh(struct sampler *sampler, u64 now)
{
	bool continues = sampler->spun_at && now - sampler->spun_at < LONGEST_GAP_NS &&
			 sampler->task == current && sampler->switches == lm_task_switches(current);

	sampler->task = current;
	sampler->switches = lm_task_switches(current);
	return continues ? now - sampler->spun_at : TICK_NSEC;
}

static bool is_rwsem_spin(unsigned long address)
{
	return lm_is_in_function(address, LM_RWSEM_SPIN_ON_OWNER) ||
	       lm_is_in_function(address, LM_RWSEM_OPTIMISTIC_SPIN) ||
	       lm_is_in_function(address, LM_RWSEM_WRITE_SLOW_PATH);
}

/* Finds what the code at @address is spinning for, if it is locking code. */
static struct lm_search search(const struct pt_regs *regs, unsigned long address,
			       enum lockmon_type *type)
{
	*type = LOCKMON_TYPE_RWSEM_WRITE;
	if (is_rwsem_spin(address))
		return lm_search_rwsem(regs);
	if (lm_is_in_function(address, LM_OSQ_LOCK))
		return lm_search_rwsem_by_queue(regs);
	*type = LOCKMON_TYPE_SPINLOCK;
	if (lm_is_in_function(address, LM_SPIN_SLOW_PATH))
		return lm_search_spinlock(regs);
	return (struct lm_search){};
}

static void count(struct lm_probe_state *state, unsigned long ip, unsigned long lock,
		  enum lockmon_type type, u64 time)
{
	struct lm_probe_cpu *cpu = raw_cpu_ptr(state->cpu);
	/* This CPU has no spinning wait, so the slot for one is free once it has been counted. */
	struct lm_waiter *waiter = lm_probe_state_spin(cpu, 0);
	struct lm_key *key = &waiter->key;
	unsigned int depth;

	lm_wait_count_ended(state, cpu);
	/* The cached unwinder would fill up with rules for every instruction of the loop. */
	depth = lm_stack_save_by_kernel(key->frames, state->lock_depth, ip, cpu->scratch);
	/* A return address that the unwinder does not confirm was left over from an old call. */
	if (!depth || key->frames[0].value != ip)
		return;
	/* Mutexes use osq_lock() too, and a register might only seem to point at an rwsem. */
	if (lm_is_in_function(ip, LM_OSQ_LOCK) && (depth < 2 || !is_rwsem_spin(key->frames[1].value)))
		return;
	lm_key_set_depth(key, depth);
	lm_wait_fill_indirect(state, cpu, waiter, lock, type, LM_WAITER_SAMPLED);
	lm_account_sample(state, cpu, waiter, time);
}

static bool wants(const struct lm_probe_state *state, unsigned long lock, enum lockmon_type type)
{
	/* If the task has a wait, this spinning is a part of it, and is already being timed. */
	return lm_types_have(state->sampled_types, type) && lm_filter_wants_context(state->filter) &&
	       lm_filter_wants_lock(state->filter, lock, type) &&
	       !(lm_in_task() && lm_waiter_find_any(&state->waiters, current));
}

/* Returns whether the code at @regs is spinning. */
static bool take(struct sampler *sampler, struct pt_regs *regs, u64 now)
{
	unsigned long ip = instruction_pointer(regs);
	struct lm_probe_state *state;
	enum lockmon_type type;
	struct lm_search found = search(regs, ip, &type);
	u64 time;

	/* The loops call small functions, such as the one that asks whether a CPU is running. */
	if (!found.found) {
		ip = lm_leaf_return_address(regs);
		found = search(regs, ip, &type);
	}
	if (!found.found)
		return false;
	time = weigh(sampler, now);
	lm_context_enter_trap();
	lm_for_each_active(state)
		if (wants(state, found.lock, type))
			count(state, ip, found.lock, type, time);
	lm_context_leave_trap();
	return true;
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

void lm_sample(void)
{
	struct sampler *sampler = raw_cpu_ptr(&samplers);
	struct pt_regs *regs = get_irq_regs();
	unsigned long flags;
	bool spinning;
	u64 now;

	if (!regs || !lm_probe_enter(&flags))
		return;
	now = lm_event_time();
	if (is_due(now)) {
		spinning = !user_mode(regs) && !raw_cpu_read(lm_cpu_state.nr_spins) &&
			   take(sampler, regs, now);
		sampler->spun_at = spinning ? now : 0;
	}
	lm_probe_leave(flags);
}
