// SPDX-License-Identifier: GPL-2.0
#include "compat/rcu.h"
#include "compat/tracepoints.h"
#include "naming/cgroup.h"
#include "probe/handler/sched.h"
#include "probe/handler/tracepoint.h"
#include "source/tracepoint.h"
#include "uapi/lockmon.h"

static void init_types(void)
{
	memset(lm_types_by_flags, LOCKMON_TYPE_UNKNOWN, sizeof(lm_types_by_flags));
	lm_types_by_flags[0] = LOCKMON_TYPE_SEMAPHORE;
	lm_types_by_flags[LCB_F_SPIN] = LOCKMON_TYPE_SPINLOCK;
	lm_types_by_flags[LCB_F_SPIN | LCB_F_READ] = LOCKMON_TYPE_RWLOCK_READ;
	lm_types_by_flags[LCB_F_SPIN | LCB_F_WRITE] = LOCKMON_TYPE_RWLOCK_WRITE;
	lm_types_by_flags[LCB_F_READ] = LOCKMON_TYPE_RWSEM_READ;
	lm_types_by_flags[LCB_F_WRITE] = LOCKMON_TYPE_RWSEM_WRITE;
	lm_types_by_flags[LCB_F_RT] = LOCKMON_TYPE_RT_MUTEX;
	lm_types_by_flags[LCB_F_RT | LCB_F_READ] = LOCKMON_TYPE_RWLOCK_RT_READ;
	lm_types_by_flags[LCB_F_RT | LCB_F_WRITE] = LOCKMON_TYPE_RWLOCK_RT_WRITE;
	lm_types_by_flags[LCB_F_PERCPU | LCB_F_READ] = LOCKMON_TYPE_PCPU_SEM_READ;
	lm_types_by_flags[LCB_F_PERCPU | LCB_F_WRITE] = LOCKMON_TYPE_PCPU_SEM_WRITE;
	lm_types_by_flags[LCB_F_MUTEX | LCB_F_SPIN] = LOCKMON_TYPE_MUTEX;
}

/* Few tracepoints are exported, so they are found by name. */
struct hook {
	struct lm_source source;
	struct tracepoint *tracepoint;
	const char *name;
	void *handler;
};

static struct hook hooks[LM_TRACE_COUNT];

static int attach(struct lm_source *source)
{
	struct hook *hook = container_of(source, struct hook, source);

	return tracepoint_probe_register(hook->tracepoint, hook->handler, NULL);
}

static void detach(struct lm_source *source)
{
	struct hook *hook = container_of(source, struct hook, source);

	tracepoint_probe_unregister(hook->tracepoint, hook->handler, NULL);
}

/* A spinning wait that has begun must see its end, or it would stay on its CPU's stack of them. */
static void detach_begin(struct lm_source *source)
{
	detach(source);
	lm_synchronize();
}

static int attach_mkdir(struct lm_source *source)
{
	int err = attach(source);

	if (!err)
		lm_cgroups_fill();
	return err;
}

/* Registration accepts any pointer, so have the compiler check the handler's prototype. */
#define SET_HOOK(which, event, function) do {				\
	check_trace_callback_type_##event(function);			\
	hooks[which] = (struct hook){					\
		.source = { .attach = attach, .detach = detach },	\
		.name = #event,						\
		.handler = function,					\
	};								\
} while (0)

/* Unlike ?:, this allows two functions that have different prototypes. */
#define IF_HAVE(feature, function, otherwise) \
	__builtin_choose_expr(__is_defined(LM_HAVE_##feature), function, otherwise)

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook;

	for (hook = hooks; hook < hooks + LM_TRACE_COUNT; hook++)
		if (hook->name && !strcmp(hook->name, tracepoint->name))
			hook->tracepoint = tracepoint;
}

void lm_tracepoints_init(void)
{
	if (__is_defined(LM_HAVE_CONTENTION_TRACEPOINTS)) {
		init_types();
		SET_HOOK(LM_TRACE_BEGIN, contention_begin, lm_on_begin);
		hooks[LM_TRACE_BEGIN].source.detach = detach_begin;
		SET_HOOK(LM_TRACE_END, contention_end, lm_on_end);
	}
	if (__is_defined(LM_HAVE_RELEASE_TRACEPOINT))
		SET_HOOK(LM_TRACE_RELEASE, contended_release, lm_on_release);
	SET_HOOK(LM_TRACE_SWITCH, sched_switch,
		 IF_HAVE(SWITCH_STATE, lm_on_switch_with_state, lm_on_switch));
	SET_HOOK(LM_TRACE_TIMER, hrtimer_expire_entry,
		 IF_HAVE(HRTIMER_TIME_BY_VALUE, lm_on_timer_by_value, lm_on_timer));
	SET_HOOK(LM_TRACE_WAKING, sched_waking, lm_on_waking);
	SET_HOOK(LM_TRACE_FORK, sched_process_fork, lm_on_fork);
	if (IS_ENABLED(CONFIG_CGROUPS)) {
		SET_HOOK(LM_TRACE_RMDIR, cgroup_rmdir, lm_on_rmdir);
		SET_HOOK(LM_TRACE_MKDIR, cgroup_mkdir, lm_on_mkdir);
		hooks[LM_TRACE_MKDIR].source.attach = attach_mkdir;
	}
	for_each_kernel_tracepoint(match_tracepoint, NULL);
}

struct lm_source *lm_tracepoint_source(enum lm_tracepoint which)
{
	return hooks[which].tracepoint ? &hooks[which].source : NULL;
}
