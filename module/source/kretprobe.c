// SPDX-License-Identifier: GPL-2.0
#include "compat/kprobes.h"
#include "source/kprobe.h"
#include "source/kretprobe.h"
#include "util/locktype.h"

/* Each waiting task holds a kretprobe instance. A wait that finds none free is lost. */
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

/*
 * The compiler may have replaced the function with a clone. A .constprop clone still has
 * the lock as its first argument, so it will do. An .isra clone may not have, and a .part
 * clone is only the later part of the function.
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
/* A less common way to wait, which can fail. A kernel need not have it. */
#define VARIANT(type, name, begin) PATH(LM_TYPE(type), true, name, FEW_WAITERS, begin, lm_end_int)
/* A percpu-rwsem may use an rwsem's slow paths, and only a biased rwsem has killable ones. */
#define RWSEM_TYPES(way)	(LM_TYPE(RWSEM_##way) | (LM_PCPU_RWSEM ? LM_TYPE(PCPU_SEM_##way) : 0))
#define KILLABLE(way, name, begin) \
	PATH(LM_RWSEM_IS_BIASED ? LM_TYPE(RWSEM_##way) : 0, true, name, MANY_WAITERS, begin, lm_end_pointer)

static struct slow_path paths[] = {
	MAIN(LM_TYPE(MUTEX), "__mutex_lock_slowpath", MANY_WAITERS, lm_begin_mutex, lm_end_void),
	VARIANT(MUTEX, "__mutex_lock_killable_slowpath", lm_begin_mutex),
	VARIANT(MUTEX, "__mutex_lock_interruptible_slowpath", lm_begin_mutex),
	VARIANT(MUTEX, "__ww_mutex_lock_slowpath", lm_begin_mutex),
	VARIANT(MUTEX, "__ww_mutex_lock_interruptible_slowpath", lm_begin_mutex),
	MAIN(RWSEM_TYPES(READ), LM_RWSEM_SLOW_PATH("read"), MANY_WAITERS, lm_begin_read, lm_end_pointer),
	MAIN(RWSEM_TYPES(WRITE), LM_RWSEM_SLOW_PATH("write"), MANY_WAITERS,
	     lm_begin_write, lm_end_pointer),
	KILLABLE(READ, "rwsem_down_read_failed_killable", lm_begin_read),
	KILLABLE(WRITE, "rwsem_down_write_failed_killable", lm_begin_write),
	/*
	 * Under PREEMPT_RT, waits for a spinlock_t have this type too. Their slow path is
	 * inlined and cannot be probed, so this probe does not cover the type there.
	 */
	PATH(LM_TYPE(RT_MUTEX), IS_ENABLED(CONFIG_PREEMPT_RT), "rt_mutex_slowlock", FEW_WAITERS,
	     lm_begin_rt_mutex, lm_end_int),
	MAIN(LM_TYPE(SEMAPHORE), "__down", FEW_WAITERS, lm_begin_semaphore, lm_end_void),
	VARIANT(SEMAPHORE, "__down_interruptible", lm_begin_semaphore),
	VARIANT(SEMAPHORE, "__down_killable", lm_begin_semaphore),
	VARIANT(SEMAPHORE, "__down_timeout", lm_begin_semaphore),
	MAIN(LM_PCPU_TYPES, "percpu_rwsem_wait", FEW_WAITERS, lm_begin_percpu, lm_end_void),
};

/* This kprobe tells when a mutex waiter stops spinning and goes to sleep. */
static struct kprobe *sleep_probe;

static int attach_sleep(struct lm_source *source)
{
	return lm_kprobe_place(&sleep_probe, &(struct kprobe){
		.symbol_name = "schedule_preempt_disabled", .pre_handler = lm_on_mutex_sleep
	});
}

static void detach_sleep(struct lm_source *source)
{
	lm_kprobe_remove(&sleep_probe);
}

static struct lm_source sleep_source = { attach_sleep, detach_sleep, NULL, LM_TYPE(MUTEX), true };

static struct kprobe *timed_probe;

static int attach_timed(struct lm_source *source)
{
	return lm_kprobe_place_unoptimised(&timed_probe, "__down_timeout", lm_on_timed_semaphore);
}

static void detach_timed(struct lm_source *source)
{
	lm_kprobe_remove(&timed_probe);
}

struct lm_source *lm_timed_semaphore_source(void)
{
	static struct lm_source source = { attach_timed, detach_timed };

	return &source;
}

struct lm_source *lm_kretprobe_source(unsigned int index)
{
	if (index < ARRAY_SIZE(paths))
		return &paths[index].source;
	return index == ARRAY_SIZE(paths) ? &sleep_source : NULL;
}

size_t lm_kretprobes_size(u32 types)
{
	size_t each = roundup_pow_of_two(sizeof(struct kretprobe_instance) + sizeof(long));
	size_t size = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(paths); i++)
		if (paths[i].source.types & types)
			size += paths[i].instances * each +
				lm_kretprobe_pool_size(paths[i].instances);
	return size;
}
