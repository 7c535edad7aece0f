// SPDX-License-Identifier: GPL-2.0
/* Taking and dropping each kind of lock, and telling that someone waits for it. */
#include "lockfix.h"

const char *const kind_names[ALL_KINDS] = {
	[KIND_SPINLOCK] = "spinlock",
	[KIND_SPINLOCK_T] = "spinlock_t",
	[KIND_RWLOCK_READ] = "rwlock:R",
	[KIND_RWLOCK_WRITE] = "rwlock:W",
	[KIND_MUTEX] = "mutex",
	[KIND_RWSEM_READ] = "rwsem:R",
	[KIND_RWSEM_WRITE] = "rwsem:W",
	[KIND_SEMAPHORE] = "semaphore",
	[KIND_RT_MUTEX] = "rt-mutex",
	[KIND_PCPU_READ] = "pcpu-sem:R",
	[KIND_PCPU_WRITE] = "pcpu-sem:W",
	[KIND_SOFTIRQ] = "softirq",
	[KIND_HARDIRQ] = "hardirq",
	[KIND_NMI] = "nmi",
	[KIND_SPRAY] = "spray",
	[KIND_SLEEP] = "sleep",
};

bool kind_holder_may_sleep(enum kind kind)
{
	return kind > KIND_RWLOCK_WRITE;
}

bool kind_spins(enum kind kind)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return kind == KIND_SPINLOCK;
	return !kind_holder_may_sleep(kind);
}

/* How to hold the order's lock so that its waiter cannot have it. */
struct lock lock_to_block(const struct order *order)
{
	struct lock lock = order->target;

	switch (lock.kind) {
	case KIND_RWLOCK_READ:
	case KIND_RWSEM_READ:
	case KIND_PCPU_READ:
		lock.kind++;
		break;
	case KIND_RWLOCK_WRITE:
	case KIND_RWSEM_WRITE:
		if (order->readers)
			lock.kind--;
		break;
	default:
		break;
	}
	return lock;
}

void attempt_announce(struct attempt *a)
{
	a->sleeps = current->nvcsw;
	a->asked = fixture_clock();
	/* Pairs with has_asked(). */
	smp_store_release(&a->task, current);
}

static bool has_asked(const struct attempt *a)
{
	/* Pairs with attempt_announce(). */
	return smp_load_acquire(&a->task);
}

/* These are the callers that a profiler should report. */
#define DEFINE_CALLER(name, request)					\
static noinline void fixture_wants_##name(struct attempt *a)		\
{									\
	attempt_announce(a);							\
	request;							\
	a->got = fixture_clock();					\
}

#define MAYBE_KILLABLE(plain, killable_form, lock)			\
	(a->error = a->killable ? killable_form(lock) : ({ plain(lock); 0; }))

DEFINE_CALLER(spinlock, raw_spin_lock(a->lock.raw))
DEFINE_CALLER(spinlock_t, spin_lock(a->lock.spin))
DEFINE_CALLER(rwlock_r, read_lock(a->lock.rwlock))
DEFINE_CALLER(rwlock_w, write_lock(a->lock.rwlock))
DEFINE_CALLER(mutex, MAYBE_KILLABLE(mutex_lock, mutex_lock_killable, a->lock.mutex))
DEFINE_CALLER(rwsem_r, MAYBE_KILLABLE(down_read, down_read_killable, a->lock.rwsem))
DEFINE_CALLER(rwsem_w, MAYBE_KILLABLE(down_write, down_write_killable, a->lock.rwsem))
DEFINE_CALLER(semaphore, MAYBE_KILLABLE(down, down_killable, a->lock.semaphore))
DEFINE_CALLER(rt_mutex,
	      MAYBE_KILLABLE(rt_mutex_lock, rt_mutex_lock_interruptible, a->lock.rt_mutex))
DEFINE_CALLER(pcpu_sem_r, percpu_down_read(a->lock.pcpu))
DEFINE_CALLER(pcpu_sem_w, percpu_down_write(a->lock.pcpu))
DEFINE_CALLER(inner, lock_drop(a->outer))
DEFINE_CALLER(no_delay, a->error = down_timeout(a->lock.semaphore, a->patience))

void lock_ask(struct attempt *a)
{
	static void (*const callers[LOCK_KINDS])(struct attempt *) = {
		[KIND_SPINLOCK] = fixture_wants_spinlock,
		[KIND_SPINLOCK_T] = fixture_wants_spinlock_t,
		[KIND_RWLOCK_READ] = fixture_wants_rwlock_r,
		[KIND_RWLOCK_WRITE] = fixture_wants_rwlock_w,
		[KIND_MUTEX] = fixture_wants_mutex,
		[KIND_RWSEM_READ] = fixture_wants_rwsem_r,
		[KIND_RWSEM_WRITE] = fixture_wants_rwsem_w,
		[KIND_SEMAPHORE] = fixture_wants_semaphore,
		[KIND_RT_MUTEX] = fixture_wants_rt_mutex,
		[KIND_PCPU_READ] = fixture_wants_pcpu_sem_r,
		[KIND_PCPU_WRITE] = fixture_wants_pcpu_sem_w,
	};

	if (a->outer)
		fixture_wants_inner(a);
	else if (a->impatient)
		fixture_wants_no_delay(a);
	else
		callers[a->lock.kind](a);
}

/* Takes a lock that is expected to be free. */
void lock_hold(const struct lock *lock)
{
	struct attempt attempt = { .lock = *lock };

	/* Under lockdep, mutex_lock() enters the slow path even then. */
	if (lock->kind != KIND_MUTEX || !mutex_trylock(lock->mutex))
		lock_ask(&attempt);
}

void lock_drop(const struct lock *lock)
{
	switch (lock->kind) {
	case KIND_SPINLOCK:
		raw_spin_unlock(lock->raw);
		break;
	case KIND_SPINLOCK_T:
		spin_unlock(lock->spin);
		break;
	case KIND_RWLOCK_READ:
		read_unlock(lock->rwlock);
		break;
	case KIND_RWLOCK_WRITE:
		write_unlock(lock->rwlock);
		break;
	case KIND_MUTEX:
		mutex_unlock(lock->mutex);
		break;
	case KIND_RWSEM_READ:
		up_read(lock->rwsem);
		break;
	case KIND_RWSEM_WRITE:
		up_write(lock->rwsem);
		break;
	case KIND_SEMAPHORE:
		up(lock->semaphore);
		break;
	case KIND_RT_MUTEX:
		rt_mutex_unlock(lock->rt_mutex);
		break;
	case KIND_PCPU_READ:
		percpu_up_read(lock->pcpu);
		break;
	default:
		percpu_up_write(lock->pcpu);
		break;
	}
}

/*
 * Between attempt_announce() and the lock, only the lock's slow path gives up the CPU
 * of its own accord. Preemption is counted elsewhere.
 */
bool attempt_sleeps(const struct attempt *a)
{
	return has_asked(a) && READ_ONCE(a->task->nvcsw) != a->sleeps;
}

#ifdef CONFIG_PREEMPT_RT

static bool lock_has_queue(const struct lock *lock)
{
	switch (lock->kind) {
	case KIND_SPINLOCK:
		return spin_has_queue(&lock->raw->raw_lock);
	case KIND_SPINLOCK_T:
		return !RB_EMPTY_ROOT(&lock->spin->lock.waiters.rb_root);
	case KIND_RWLOCK_READ:
	case KIND_RWLOCK_WRITE:
		return !RB_EMPTY_ROOT(&lock->rwlock->rwbase.rtmutex.waiters.rb_root);
	default:
		return false;
	}
}

bool attempt_spins_on_owner(const struct attempt *a)
{
	return has_asked(a) && a->lock.kind == KIND_MUTEX &&
	       !RB_EMPTY_ROOT(&a->lock.mutex->rtmutex.waiters.rb_root) && !attempt_sleeps(a);
}

#else

static bool lock_has_queue(const struct lock *lock)
{
	switch (lock->kind) {
	case KIND_SPINLOCK:
	case KIND_SPINLOCK_T:
		return spin_has_queue(&lock->raw->raw_lock);
	case KIND_RWLOCK_READ:
	case KIND_RWLOCK_WRITE:
		return arch_spin_is_locked(&lock->rwlock->raw_lock.wait_lock);
	default:
		return false;
	}
}

bool attempt_spins_on_owner(const struct attempt *a)
{
	return has_asked(a) && osq_is_locked(a->lock.kind == KIND_MUTEX ?
					     &a->lock.mutex->osq : &a->lock.rwsem->osq);
}

#endif

/* A task counts a sleep before it calls the scheduler's probes, and leaves its CPU after them. */
bool attempt_is_asleep(const struct attempt *a)
{
	return attempt_sleeps(a) && !READ_ONCE(a->task->on_cpu);
}

/* True once the waiter is past the point where the kernel announces a wait. */
bool attempt_is_queued(const struct attempt *a)
{
	return has_asked(a) && (attempt_is_asleep(a) || lock_has_queue(&a->lock));
}
