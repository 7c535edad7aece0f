// SPDX-License-Identifier: GPL-2.0
#include "source/stage.h"

/* A host on which a worker cannot start within this time is too busy to be tested. */
#define DEADLINE (2 * HZ)

/* The second task's part. @slept is how often it had slept when it asked for the lock. */
static struct {
	struct work_struct work;
	enum lockmon_type type;
	unsigned long slept;
} waiter;

int lm_stage_init(void)
{
	mutex_init(&lm_staged.locks.mutex);
	init_rwsem(&lm_staged.locks.rwsem);
	sema_init(&lm_staged.locks.semaphore, 1);
	if (IS_ENABLED(CONFIG_RT_MUTEXES))
		rt_mutex_init(&lm_staged.locks.rt_mutex);
	return percpu_init_rwsem(&lm_staged.locks.percpu);
}

void lm_stage_exit(void)
{
	percpu_free_rwsem(&lm_staged.locks.percpu);
}

/* A spinning lock's slow path can be entered while the lock is free, so this never waits. */
static bool stage_spinning(enum lockmon_type type)
{
	bool staged;

	lm_staged.locks.spinlock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	lm_staged.locks.rwlock = (arch_rwlock_t)__ARCH_RW_LOCK_UNLOCKED;
	preempt_disable();
	if (type == LOCKMON_TYPE_SPINLOCK)
		staged = lm_spin_lock_slowly(&lm_staged.locks.spinlock);
	else
		staged = lm_rwlock_slowly(&lm_staged.locks.rwlock, type == LOCKMON_TYPE_RWLOCK_READ);
	preempt_enable();
	return staged;
}

static void take(enum lockmon_type type, bool reader)
{
	if (type == LOCKMON_TYPE_MUTEX)
		mutex_lock(&lm_staged.locks.mutex);
	else if (type == LOCKMON_TYPE_SEMAPHORE)
		down(&lm_staged.locks.semaphore);
	else if (type == LOCKMON_TYPE_RT_MUTEX && IS_ENABLED(CONFIG_RT_MUTEXES))
		rt_mutex_lock(&lm_staged.locks.rt_mutex);
	else if (BIT(type) & LM_PCPU_TYPES && reader)
		percpu_down_read(&lm_staged.locks.percpu);
	else if (BIT(type) & LM_PCPU_TYPES)
		percpu_down_write(&lm_staged.locks.percpu);
	else if (reader)
		down_read(&lm_staged.locks.rwsem);
	else
		down_write(&lm_staged.locks.rwsem);
}

static void drop(enum lockmon_type type, bool reader)
{
	if (type == LOCKMON_TYPE_MUTEX)
		mutex_unlock(&lm_staged.locks.mutex);
	else if (type == LOCKMON_TYPE_SEMAPHORE)
		up(&lm_staged.locks.semaphore);
	else if (type == LOCKMON_TYPE_RT_MUTEX && IS_ENABLED(CONFIG_RT_MUTEXES))
		rt_mutex_unlock(&lm_staged.locks.rt_mutex);
	else if (BIT(type) & LM_PCPU_TYPES && reader)
		percpu_up_read(&lm_staged.locks.percpu);
	else if (BIT(type) & LM_PCPU_TYPES)
		percpu_up_write(&lm_staged.locks.percpu);
	else if (reader)
		up_read(&lm_staged.locks.rwsem);
	else
		up_write(&lm_staged.locks.rwsem);
}

static void wait_for_lock(struct work_struct *work)
{
	bool reader = BIT(waiter.type) & LM_READ_TYPES;

	waiter.slept = current->nvcsw;
	/* Pairs with waiter_sleeps(). */
	smp_store_release(&lm_staged.waiter, current);
	take(waiter.type, reader);
	drop(waiter.type, reader);
	WRITE_ONCE(lm_staged.waiter, NULL);
}

/* The caller holds the lock, so the task cannot finish its work and exit. */
static bool waiter_sleeps(void)
{
	/* Pairs with wait_for_lock(). */
	const struct task_struct *task = smp_load_acquire(&lm_staged.waiter);

	return task && READ_ONCE(task->nvcsw) != waiter.slept && !READ_ONCE(task->on_cpu);
}

static bool stage_sleeping(enum lockmon_type type, struct workqueue_struct *queue)
{
	/* Under PREEMPT_RT, a writer that is behind another waits for an rt-mutex instead. */
	bool as_reader = type == LOCKMON_TYPE_RWLOCK_RT_WRITE, staged = false;
	unsigned long deadline;

	WRITE_ONCE(lm_staged.holder, current);
	take(type, as_reader);
	waiter.type = type;
	INIT_WORK(&waiter.work, wait_for_lock);
	queue_work(queue, &waiter.work);
	for (deadline = jiffies + DEADLINE; !staged && time_before(jiffies, deadline);) {
		schedule_timeout_idle(1);
		staged = waiter_sleeps();
	}
	drop(type, as_reader);
	cancel_work_sync(&waiter.work);
	WRITE_ONCE(lm_staged.holder, NULL);
	return staged;
}

bool lm_stage(enum lockmon_type type, struct workqueue_struct *queue)
{
	enum lm_origin origin;

	for (origin = 0; origin < LM_ORIGINS; origin++)
		clear_bit(type, &lm_staged.seen[origin]);
	if (type == LOCKMON_TYPE_RT_MUTEX && !IS_ENABLED(CONFIG_RT_MUTEXES))
		return false;
	return lm_type_spins(type) ? stage_spinning(type) : stage_sleeping(type, queue);
}
