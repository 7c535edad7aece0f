// SPDX-License-Identifier: GPL-2.0
#include "probe/context.h"
#include "probe/event.h"
#include "source/kprobe.h"
#include "source/kretprobe.h"

#ifdef LM_HAVE_KPROBES
/* Each sleeper holds an instance, and a waiter that finds none is lost. */
#define MANY_WAITERS	6000
#define FEW_WAITERS	512
#define MAX_CLONES	4

/* A function whose first argument is a lock, and that returns when the wait ends. */
struct slow_path {
	struct lm_source source;
	const char *name;
	unsigned int instances;
	kretprobe_handler_t on_entry;
	kretprobe_handler_t on_return;
	char symbol[KSYM_NAME_LEN];
	struct kretprobe *probe;
	struct kprobe *against_optimising;
};

static unsigned long *saved_lock(struct kretprobe_instance *instance)
{
	return (unsigned long *)instance->data;
}

/* The return address is still the true one here. */
static int begin(struct kretprobe_instance *instance, struct pt_regs *regs, enum lockmon_type type)
{
	*saved_lock(instance) = regs_get_kernel_argument(regs, 0);
	lm_context_enter_task_probe();
	lm_event_begin(*saved_lock(instance), type, lm_origin_at_entry(regs));
	lm_context_leave_task_probe();
	return 0;
}

static int begin_mutex(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_MUTEX);
}

static int begin_read(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_RWSEM_READ);
}

static int begin_write(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_RWSEM_WRITE);
}

static int begin_semaphore(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_SEMAPHORE);
}

static int begin_rt_mutex(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_RT_MUTEX);
}

static int begin_percpu(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, (u8)regs_get_kernel_argument(regs, 1) ?
		     LOCKMON_TYPE_PCPU_SEM_READ : LOCKMON_TYPE_PCPU_SEM_WRITE);
}

static int end_void(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	lm_event_end(*saved_lock(instance), 0);
	return 0;
}

static int end_int(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	lm_event_end(*saved_lock(instance), regs_return_value(regs));
	return 0;
}

static int end_pointer(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	lm_event_end(*saved_lock(instance), IS_ERR_VALUE(regs_return_value(regs)));
	return 0;
}

/*
 * The compiler may have cloned the function. A .constprop clone still takes the
 * lock first; an .isra clone may not, and a .part is entered midway.
 */
static int place(struct slow_path *path)
{
	const struct kretprobe model = {
		.kp.symbol_name = path->symbol,
		.entry_handler = path->on_entry,
		.handler = path->on_return,
		.data_size = sizeof(unsigned long),
		.maxactive = path->instances,
	};
	unsigned int clone;
	int err;

	strscpy(path->symbol, path->name, sizeof(path->symbol));
	err = lm_kretprobe_place(&path->probe, &model);
	for (clone = 0; clone < MAX_CLONES && err && err != -ENOMEM; clone++) {
		snprintf(path->symbol, sizeof(path->symbol), "%s.constprop.%u", path->name, clone);
		err = lm_kretprobe_place(&path->probe, &model);
	}
	return err;
}

static void detach(struct lm_source *source)
{
	struct slow_path *path = container_of(source, struct slow_path, source);

	lm_kretprobe_remove(&path->probe);
	lm_kprobe_remove(&path->against_optimising);
}

static int attach(struct lm_source *source)
{
	struct slow_path *path = container_of(source, struct slow_path, source);
	int err = place(path);

	if (err || !lm_kprobe_may_be_optimised(&path->probe->kp))
		return err;
	/* A kretprobe cannot have a post handler of its own. */
	err = lm_kprobe_place(&path->against_optimising, &(struct kprobe){
		.symbol_name = path->symbol, .post_handler = lm_kprobe_post_nothing
	});
	if (err)
		detach(source);
	return err;
}

static u64 missed(const struct lm_source *source)
{
	const struct kretprobe *probe = container_of(source, struct slow_path, source)->probe;

	return READ_ONCE(probe->nmissed) + READ_ONCE(probe->kp.nmissed);
}

#define PATH(types, optional, ...) { { attach, detach, missed, types, optional }, __VA_ARGS__ }
#define MAIN(types, ...)	PATH(types, false, __VA_ARGS__)
#define VARIANT(types, ...)	PATH(types, true, __VA_ARGS__)

static struct slow_path paths[] = {
	MAIN(LM_TYPE(MUTEX), "__mutex_lock_slowpath", MANY_WAITERS, begin_mutex, end_void),
	VARIANT(LM_TYPE(MUTEX), "__mutex_lock_killable_slowpath", FEW_WAITERS,
		begin_mutex, end_int),
	VARIANT(LM_TYPE(MUTEX), "__mutex_lock_interruptible_slowpath", FEW_WAITERS,
		begin_mutex, end_int),
	VARIANT(LM_TYPE(MUTEX), "__ww_mutex_lock_slowpath", FEW_WAITERS, begin_mutex, end_int),
	VARIANT(LM_TYPE(MUTEX), "__ww_mutex_lock_interruptible_slowpath", FEW_WAITERS,
		begin_mutex, end_int),
	MAIN(LM_TYPE(RWSEM_READ), "rwsem_down_read_slowpath", MANY_WAITERS,
	     begin_read, end_pointer),
	MAIN(LM_TYPE(RWSEM_WRITE), "rwsem_down_write_slowpath", MANY_WAITERS,
	     begin_write, end_pointer),
	/* Under PREEMPT_RT, spinlock_t waits as this type too, by a path that is inlined. */
	PATH(LM_TYPE(RT_MUTEX), IS_ENABLED(CONFIG_PREEMPT_RT), "rt_mutex_slowlock", FEW_WAITERS,
	     begin_rt_mutex, end_int),
	MAIN(LM_TYPE(SEMAPHORE), "__down", FEW_WAITERS, begin_semaphore, end_void),
	VARIANT(LM_TYPE(SEMAPHORE), "__down_interruptible", FEW_WAITERS, begin_semaphore, end_int),
	VARIANT(LM_TYPE(SEMAPHORE), "__down_killable", FEW_WAITERS, begin_semaphore, end_int),
	VARIANT(LM_TYPE(SEMAPHORE), "__down_timeout", FEW_WAITERS, begin_semaphore, end_int),
	MAIN(LM_PCPU_TYPES, "percpu_rwsem_wait", FEW_WAITERS, begin_percpu, end_void),
};

/* A mutex waiter sleeps here, which ends its spinning. */
static struct kprobe *sleep_probe;

static int on_sleep(struct kprobe *probe, struct pt_regs *regs)
{
	lm_event_mutex_sleep(0);
	return 0;
}

static int attach_sleep(struct lm_source *source)
{
	return lm_kprobe_place(&sleep_probe, &(struct kprobe){
		.symbol_name = "schedule_preempt_disabled", .pre_handler = on_sleep
	});
}

static void detach_sleep(struct lm_source *source)
{
	lm_kprobe_remove(&sleep_probe);
}

static struct lm_source sleep_source = { attach_sleep, detach_sleep, NULL, LM_TYPE(MUTEX), true };

struct lm_source *lm_kretprobe_source(unsigned int index)
{
	if (index < ARRAY_SIZE(paths))
		return &paths[index].source;
	return index == ARRAY_SIZE(paths) ? &sleep_source : NULL;
}

size_t lm_kretprobes_size(void)
{
	size_t each = roundup_pow_of_two(sizeof(struct kretprobe_instance) + sizeof(long));
	size_t size = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(paths); i++)
		size += paths[i].instances * each + lm_kretprobe_pool_size(paths[i].instances);
	return size;
}
#else
struct lm_source *lm_kretprobe_source(unsigned int index)
{
	return NULL;
}

size_t lm_kretprobes_size(void)
{
	return 0;
}
#endif
