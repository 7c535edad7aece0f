// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/rculist.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "account.h"
#include "event.h"
#include "unwind.h"
#include "wait.h"

struct spin {
	unsigned long lock;
	enum lockmon_type type;
};

/*
 * Spinning waits nest strictly, so each CPU keeps a stack of them, whether or not
 * any capture wants them. An end does not say what type of lock it is for, and a
 * semaphore has the same address as its inner spinlock: this tells them apart.
 */
struct cpu_state {
	bool busy;
	unsigned int nr_spins;
	u64 delay;		/* to serve once this event is over */
	struct spin top;	/* no lock, if the stack is empty */
	struct spin under[LM_MAX_SPINS];
};

static DEFINE_PER_CPU_ALIGNED(struct cpu_state, cpu_state);
static struct hlist_head recorders __read_mostly;
bool lm_events_are_filtered __read_mostly;

#define for_each_recorder(recorder) hlist_for_each_entry_rcu_notrace(recorder, &recorders, node)

/* Call leave() only if this succeeds. */
static __always_inline bool enter(unsigned long *flags)
{
	raw_local_irq_save(*flags);
	if (unlikely(raw_cpu_read(cpu_state.busy))) {
		raw_local_irq_restore(*flags);
		return false;
	}
	raw_cpu_write(cpu_state.busy, true);
	barrier();
	return true;
}

static __always_inline void leave(unsigned long flags)
{
	barrier();
	raw_cpu_write(cpu_state.busy, false);
	raw_local_irq_restore(flags);
}

/* Interrupts are off: an event on this CPU is under way. */
static noinline void lose_nested(unsigned long lock, enum lockmon_type type)
{
	struct lm_recorder *recorder;

	for_each_recorder(recorder)
		if (lm_filter_wants(recorder->filter, lock, type))
			this_cpu_inc(recorder->cpu->lost[LOCKMON_LOST_NESTED]);
}

/* A capture of holders follows waits that it will not count, to see who gets the lock. */
static __always_inline bool follows(const struct lm_recorder *recorder, unsigned long lock,
				    bool wanted)
{
	return wanted || (recorder->holders && lm_filter_may_want_lock(recorder->filter, lock));
}

static __always_inline bool is_rwlock_inner(const struct cpu_state *state, unsigned long lock)
{
#ifdef CONFIG_QUEUED_RWLOCKS
	return state->top.lock + offsetof(struct qrwlock, wait_lock) == lock &&
	       state->top.type != LOCKMON_TYPE_SPINLOCK;
#else
	return false;
#endif
}

noinline void lm_event_spin_begin(unsigned long lock, enum lockmon_type type,
				  struct lm_origin origin)
{
	struct lm_recorder *recorder;
	struct cpu_state *state;
	unsigned long flags;
	unsigned int level;

	if (!enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	state = raw_cpu_ptr(&cpu_state);
	level = state->nr_spins;
	if (is_rwlock_inner(state, lock))
		goto out;
	if (unlikely(level >= LM_MAX_SPINS)) {
		lose_nested(lock, type);
		goto out;
	}
	state->nr_spins = level + 1;
	state->under[level] = state->top;
	state->top = (struct spin){ lock, type };

	for_each_recorder(recorder) {
		bool wanted = lm_filter_wants(recorder->filter, lock, type);

		if (follows(recorder, lock, wanted) && !lm_wait_is_inner(recorder, lock))
			lm_wait_begin(recorder, lock, type, level, wanted, origin);
	}
out:
	leave(flags);
}

noinline void lm_event_begin(unsigned long lock, enum lockmon_type type, struct lm_origin origin)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!enter(&flags)) {
		lose_nested(lock, type);
		return;
	}
	for_each_recorder(recorder) {
		bool wanted = lm_filter_wants(recorder->filter, lock, type);

		/* A waiter may have left the CPUs that the filter wants since it began. */
		if (!follows(recorder, lock, wanted) && !recorder->filter->cpus)
			continue;
		if (!lm_wait_resume(recorder, lock, type) && follows(recorder, lock, wanted))
			lm_wait_begin(recorder, lock, type, LM_WAIT_SLEEPS, wanted, origin);
	}
	leave(flags);
}

noinline void lm_event_mutex_sleep(unsigned long lock)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!enter(&flags))
		return;
	for_each_recorder(recorder)
		lm_wait_sleep(recorder, lock);
	leave(flags);
}

static __always_inline void end(unsigned long lock, unsigned int level, int error)
{
	struct lm_recorder *recorder;

	for_each_recorder(recorder) {
		struct lm_waiter *waiter = lm_wait_find(recorder, lock, level);

		if (waiter && unlikely(lm_wait_end(recorder, waiter, error)))
			raw_cpu_add(cpu_state.delay, lm_wait_settle(recorder, waiter));
	}
}

static noinline void leave_and_delay(unsigned long flags)
{
	u64 delay = min_t(u64, raw_cpu_read(cpu_state.delay), LOCKMON_MAX_DELAY_NS);

	raw_cpu_write(cpu_state.delay, 0);
	leave(flags);
	lm_delay_serve(delay);
}

noinline void lm_event_end(unsigned long lock, int error)
{
	unsigned long flags;

	if (!enter(&flags))
		return;
	if (raw_cpu_read(cpu_state.top.lock) == lock) {
		struct cpu_state *state = raw_cpu_ptr(&cpu_state);

		state->top = *(state->under + --state->nr_spins);
		end(lock, state->nr_spins, error);
	} else {
		end(lock, LM_WAIT_SLEEPS, error);
	}
	if (unlikely(raw_cpu_read(cpu_state.delay)))
		leave_and_delay(flags);
	else
		leave(flags);
}

/* A spinlock may be part of what the task waits for, and a waiter may have changed CPU. */
static __always_inline bool may_concern(const struct lm_recorder *recorder, unsigned long lock,
					enum lockmon_type type)
{
	if (lm_filter_wants(recorder->filter, lock, type))
		return true;
	if (lm_type_spins(type))
		/* An rwlock must be known, for its inner spinlock to be left out. */
		return type != LOCKMON_TYPE_SPINLOCK || lm_waiter_may_exist(&recorder->waiters);
	return recorder->filter->cpus && lm_waiter_may_exist(&recorder->waiters);
}

void lm_event_begin_if_wanted(unsigned long lock, enum lockmon_type type, struct lm_origin origin)
{
	struct lm_recorder *recorder;

	for_each_recorder(recorder)
		if (may_concern(recorder, lock, type))
			break;
	if (recorder && lm_type_spins(type))
		lm_event_spin_begin(lock, type, origin);
	else if (recorder)
		lm_event_begin(lock, type, origin);
}

static __always_inline bool may_be_waiting(void)
{
	struct lm_recorder *recorder;

	for_each_recorder(recorder)
		if (lm_waiter_may_exist(&recorder->waiters))
			return true;
	return false;
}

void lm_event_mutex_sleep_if_wanted(unsigned long lock)
{
	if (may_be_waiting())
		lm_event_mutex_sleep(lock);
}

void lm_event_end_if_wanted(unsigned long lock, int error)
{
	if (raw_cpu_read(cpu_state.top.lock) == lock || may_be_waiting())
		lm_event_end(lock, error);
}

void lm_event_release(unsigned long lock, struct lm_origin origin)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!enter(&flags))
		return;
	for_each_recorder(recorder)
		if (recorder->holders)
			lm_holders_release(recorder->holders, lock, origin,
					   raw_cpu_ptr(recorder->cpu)->scratch);
	leave(flags);
}

void lm_event_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!enter(&flags))
		return;
	for_each_recorder(recorder)
		lm_filter_fork(recorder->filter, parent, child);
	leave(flags);
}

#ifdef CONFIG_CGROUPS
void lm_event_cgroup_removed(struct cgroup *cgroup, const char *path)
{
	struct lm_recorder *recorder;
	unsigned long flags;

	if (!enter(&flags))
		return;
	if (lm_cgroup_remember(cgroup, path)) {
		for_each_recorder(recorder)
			if (recorder->dims & LOCKMON_DIM_CGROUP)
				irq_work_queue(&recorder->kick);
	}
	leave(flags);
}
#endif

int lm_events_start(void)
{
	unsigned int cpu;

	/* The last probes may have gone between a begin and its end. */
	for_each_possible_cpu(cpu)
		per_cpu(cpu_state, cpu) = (struct cpu_state){};
	return lm_unwind_start();
}

void lm_events_stop(void)
{
	lm_unwind_stop();
}

void lm_events_forget_code(void)
{
	lm_unwind_forget();
}

static void note_filters(void)
{
	struct lm_recorder *recorder;
	bool filtered = true;

	hlist_for_each_entry(recorder, &recorders, node)
		filtered &= lm_filter_rejects_early(recorder->filter) && !recorder->holders;
	WRITE_ONCE(lm_events_are_filtered, filtered);
}

void lm_events_add(struct lm_recorder *recorder)
{
	hlist_add_head_rcu(&recorder->node, &recorders);
	note_filters();
}

void lm_events_remove(struct lm_recorder *recorder)
{
	hlist_del_rcu(&recorder->node);
	note_filters();
	/* This waits for the _if_wanted() functions, and the IPIs for the events themselves. */
	tracepoint_synchronize_unregister();
	cpus_read_lock();
	kick_all_cpus_sync();
	cpus_read_unlock();
}

struct exchange {
	struct lm_recorder *recorder;
	struct lm_recorder_cpu *cpu;
	struct lm_table *table;
};

static void exchange_table(void *data)
{
	struct exchange *exchange = data;
	unsigned long flags;

	if (!enter(&flags))
		return;
	lm_account_over(exchange->recorder, exchange->cpu);
	swap(exchange->table, exchange->cpu->table);
	leave(flags);
}

struct lm_table *lm_events_take_table(struct lm_recorder *recorder, unsigned int cpu,
				      struct lm_table *empty)
{
	struct exchange exchange = { recorder, per_cpu_ptr(recorder->cpu, cpu), empty };

	/* Idle and isolated CPUs get no IPI. */
	if (!lm_recorder_has_over(exchange.cpu) && lm_table_is_empty(READ_ONCE(exchange.cpu->table)))
		return NULL;
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_function_single(cpu, exchange_table, &exchange, true);
	else
		exchange_table(&exchange);
	cpus_read_unlock();
	return exchange.table == empty ? NULL : exchange.table;
}
