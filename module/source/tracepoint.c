// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>

#include "probe/event.h"
#include "source/tracepoint.h"

#include <trace/events/lock.h>
#include <trace/events/sched.h>
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif

#ifdef LM_HAVE_CONTENTION_TRACEPOINTS
/* Six bits of the flags are in use. */
static u8 types_by_flags[U8_MAX + 1] __read_mostly;

static void init_types(void)
{
	memset(types_by_flags, LOCKMON_TYPE_UNKNOWN, sizeof(types_by_flags));
	types_by_flags[0] = LOCKMON_TYPE_SEMAPHORE;
	types_by_flags[LCB_F_SPIN] = LOCKMON_TYPE_SPINLOCK;
	types_by_flags[LCB_F_SPIN | LCB_F_READ] = LOCKMON_TYPE_RWLOCK_READ;
	types_by_flags[LCB_F_SPIN | LCB_F_WRITE] = LOCKMON_TYPE_RWLOCK_WRITE;
	types_by_flags[LCB_F_READ] = LOCKMON_TYPE_RWSEM_READ;
	types_by_flags[LCB_F_WRITE] = LOCKMON_TYPE_RWSEM_WRITE;
	types_by_flags[LCB_F_RT] = LOCKMON_TYPE_RT_MUTEX;
	types_by_flags[LCB_F_RT | LCB_F_READ] = LOCKMON_TYPE_RWLOCK_RT_READ;
	types_by_flags[LCB_F_RT | LCB_F_WRITE] = LOCKMON_TYPE_RWLOCK_RT_WRITE;
	types_by_flags[LCB_F_PERCPU | LCB_F_READ] = LOCKMON_TYPE_PCPU_SEM_READ;
	types_by_flags[LCB_F_PERCPU | LCB_F_WRITE] = LOCKMON_TYPE_PCPU_SEM_WRITE;
	types_by_flags[LCB_F_MUTEX | LCB_F_SPIN] = LOCKMON_TYPE_MUTEX;
}

static void on_begin(void *data, void *lock, unsigned int flags)
{
	enum lockmon_type type = *(types_by_flags + (u8)flags);
	struct lm_probe_state *fast_path;

	if (READ_ONCE(lm_active_is_filtered)) {
		if (flags == LCB_F_MUTEX)
			lm_event_mutex_sleep_if_wanted((unsigned long)lock);
		else
			lm_event_begin_if_wanted((unsigned long)lock, type, LM_ORIGIN_HERE);
	} else if (flags == LCB_F_MUTEX) {
		lm_event_mutex_sleep((unsigned long)lock);
	} else if (lm_type_spins(type)) {
		lm_event_spin_begin((unsigned long)lock, type, LM_ORIGIN_HERE);
	} else {
		fast_path = READ_ONCE(lm_active_fast_path);
		if (likely(fast_path))
			lm_event_begin_fast((unsigned long)lock, type, LM_ORIGIN_HERE, fast_path);
		else
			lm_event_begin((unsigned long)lock, type, LM_ORIGIN_HERE);
	}
}

static void on_end(void *data, void *lock, int ret)
{
	if (READ_ONCE(lm_active_is_filtered))
		lm_event_end_if_wanted((unsigned long)lock, ret);
	else
		lm_event_end((unsigned long)lock, ret);
}
#endif

#ifdef LM_HAVE_RELEASE_TRACEPOINT
static void on_release(void *data, void *lock)
{
	lm_event_release((unsigned long)lock, LM_ORIGIN_HERE);
}
#endif

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	lm_event_fork(parent, child);
}

#ifdef CONFIG_CGROUPS
static void on_rmdir(void *data, struct cgroup *cgroup, const char *path)
{
	lm_event_cgroup_removed(cgroup, path);
}
#endif

/* Few tracepoints are exported, so they are found by name. */
struct hook {
	struct lm_source source;
	struct tracepoint *tracepoint;
	const char *name;
	void *probe;
};

static struct hook hooks[LM_TRACE_COUNT];
static bool spinlocks_missed;

static int attach(struct lm_source *source)
{
	struct hook *hook = container_of(source, struct hook, source);

	return tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
}

static void detach(struct lm_source *source)
{
	struct hook *hook = container_of(source, struct hook, source);

	tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
}

#ifdef CONFIG_CGROUPS
static int attach_rmdir(struct lm_source *source)
{
	int err = lm_cgroup_start() ?: attach(source);

	if (err)
		lm_cgroup_stop();
	return err;
}

static void detach_rmdir(struct lm_source *source)
{
	detach(source);
	lm_cgroup_stop();
}
#endif

/* Registration takes any pointer, so have the compiler check the prototype. */
#define SET_HOOK(which, event, function) do {				\
	check_trace_callback_type_##event(function);			\
	hooks[which] = (struct hook){					\
		.source = { .attach = attach, .detach = detach },	\
		.name = #event,						\
		.probe = function,					\
	};								\
} while (0)

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook;

	for (hook = hooks; hook < hooks + LM_TRACE_COUNT; hook++)
		if (hook->name && !strcmp(hook->name, tracepoint->name))
			hook->tracepoint = tracepoint;
}

#if defined(CONFIG_X86) && defined(CONFIG_PARAVIRT) && defined(LM_HAVE_CONTENTION_TRACEPOINTS)
static struct qspinlock canary;

static void on_canary(void *data, void *lock, unsigned int flags)
{
	if (lock == &canary)
		spinlocks_missed = false;
}

/*
 * An x86 guest may swap its queued spinlocks for test-and-set ones, and nothing
 * exported says so. So enter the slow path, as if a free lock were contended.
 */
static int try_spinlocks(void)
{
	struct tracepoint *begin = hooks[LM_TRACE_BEGIN].tracepoint;
	int err;

	if (!begin || !boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return 0;
	err = tracepoint_probe_register(begin, on_canary, NULL);
	if (err)
		return err;
	spinlocks_missed = true;
	preempt_disable();
	queued_spin_lock_slowpath(&canary, _Q_LOCKED_VAL | _Q_PENDING_VAL);
	preempt_enable();
	return tracepoint_probe_unregister(begin, on_canary, NULL);
}
#else
static int try_spinlocks(void)
{
	return 0;
}
#endif

int lm_tracepoints_init(void)
{
#ifdef LM_HAVE_CONTENTION_TRACEPOINTS
	init_types();
	SET_HOOK(LM_TRACE_BEGIN, contention_begin, on_begin);
	SET_HOOK(LM_TRACE_END, contention_end, on_end);
#endif
#ifdef LM_HAVE_RELEASE_TRACEPOINT
	SET_HOOK(LM_TRACE_RELEASE, contended_release, on_release);
#endif
	SET_HOOK(LM_TRACE_FORK, sched_process_fork, on_fork);
#ifdef CONFIG_CGROUPS
	SET_HOOK(LM_TRACE_CGROUP, cgroup_rmdir, on_rmdir);
	hooks[LM_TRACE_CGROUP].source.attach = attach_rmdir;
	hooks[LM_TRACE_CGROUP].source.detach = detach_rmdir;
#endif
	for_each_kernel_tracepoint(match_tracepoint, NULL);
	return try_spinlocks();
}

struct lm_source *lm_tracepoint_source(enum lm_tracepoint which)
{
	return hooks[which].tracepoint ? &hooks[which].source : NULL;
}

bool lm_tracepoints_miss_spinlocks(void)
{
	return spinlocks_missed;
}
