/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lockfix makes lock waits whose type, number, length and caller are known.
 * It is for test guests only. README.md describes the orders that it takes.
 *
 * Every order runs in the task that wrote it, and several may run at once.
 */
#ifndef LOCKFIX_H
#define LOCKFIX_H

#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/semaphore.h>
#include <linux/seq_file.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>

/* Ways to ask for a lock, then other sources of waits that are tallied. */
enum kind {
	KIND_SPINLOCK,		/* raw, so it spins on PREEMPT_RT too */
	KIND_SPINLOCK_T,
	KIND_RWLOCK_READ,
	KIND_RWLOCK_WRITE,
	KIND_MUTEX,
	KIND_RWSEM_READ,
	KIND_RWSEM_WRITE,
	KIND_SEMAPHORE,
	KIND_RT_MUTEX,
	KIND_PCPU_READ,
	KIND_PCPU_WRITE,
	LOCK_KINDS,
	KIND_SOFTIRQ = LOCK_KINDS,
	KIND_HARDIRQ,
	KIND_NMI,
	KIND_SPRAY,
	KIND_SLEEP,
	ALL_KINDS
};

struct lock {
	enum kind kind;
	bool irqs_off;		/* the kernel may take it in an interrupt */
	unsigned long offset;	/* in the object that has it */
	union {
		void *address;
		raw_spinlock_t *raw;
		spinlock_t *spin;
		rwlock_t *rwlock;
		struct mutex *mutex;
		struct rw_semaphore *rwsem;
		struct semaphore *semaphore;
		struct rt_mutex *rt_mutex;
		struct percpu_rw_semaphore *pcpu;
	};
};

struct order {
	const char *type, *lock, *then, *holder, *interrupt, *on;
	unsigned int count, us, spin_us, paths, from, locks, pid, fd;
	unsigned int tight, first, migrate, readers, inner, nudges, busy, allocated;
	struct lock target;
	/* References that keep @target alive until the order is done. */
	struct file *file;
	struct task_struct *task;
	struct mm_struct *mm;
};

/*
 * One request for a lock. A profiler's wait begins between @asked and @seen,
 * and ends between @released and @got, however the CPUs are held up.
 */
struct attempt {
	struct lock lock;
	const struct lock *outer;	/* if set, releasing this is what takes @lock */
	bool killable;
	bool impatient;		/* a semaphore's waiter gives up... */
	unsigned long patience;	/* ...after this many jiffies */
	int error;
	struct task_struct *task;	/* set just before it asks */
	unsigned long sleeps;		/* how often the task had slept by then */
	u64 asked, seen, released, got;
};

static inline u64 fixture_clock(void)
{
	return ktime_get_mono_fast_ns();
}

/* kinds.c */
extern const char *const kind_names[ALL_KINDS];
bool kind_spins(enum kind kind);
bool kind_holder_may_sleep(enum kind kind);
struct lock lock_to_block(const struct order *order);
void attempt_announce(struct attempt *attempt);
void lock_ask(struct attempt *attempt);
void lock_hold(const struct lock *lock);
void lock_drop(const struct lock *lock);
bool attempt_sleeps(const struct attempt *attempt);
bool attempt_is_asleep(const struct attempt *attempt);
bool attempt_is_queued(const struct attempt *attempt);
bool attempt_spins_on_owner(const struct attempt *attempt);

/* spin.c */
void spin_for(u64 ns);
void spin_meet(atomic_t *arrived, bool irqs_off);
void spin_part(bool irqs_off);
bool spin_fake_first_waiter(arch_spinlock_t *lock);
void spin_drop_first_waiter(arch_spinlock_t *lock);
bool spin_has_first_waiter(arch_spinlock_t *lock);
bool spin_has_queue(arch_spinlock_t *lock);
bool spin_tests_and_sets(unsigned int cpu);

/* inner.c */
int inner_find(struct lock *inner, const struct lock *outer);
void inner_prepare(const struct lock *outer);
void inner_finish(const struct lock *outer);

/* paths.c */
#define MAX_PATHS 1000000000
void ask_by_path(struct attempt *attempt, unsigned int path, unsigned int paths);

/* targets.c, objects.c */
int targets_init(void);
void targets_exit(void);
int target_find(const char *name, enum kind kind, struct lock *lock);
int object_find(struct order *order);
void object_put(struct order *order);

/* The true total of some waits is between these. */
struct bounds {
	u64 least, most;
};

/* tally.c */
void bounds_add(struct bounds *bounds, const struct attempt *attempt);
bool needs_round(const struct order *order, unsigned int round, const struct bounds *bounds,
		 u64 *length);
void tally_attempt(enum kind kind, const struct attempt *attempt);
void tally_mutex_parts(u64 spin_ns, u64 sleep_ns);
void tally_untimed(enum kind kind);
void tally_show(struct seq_file *out);
int order_reset(struct order *order);

/* interrupt.c */
int interrupts_init(void);
void interrupts_exit(void);
int interrupt_kind(const char *name);
void interrupt_and_block(enum kind kind, unsigned int cpu, u64 ns);

/* The other orders, and what they add to the report. */
int order_wait(struct order *order);
void miss_init(void);
int order_miss(struct order *order);
int order_free(struct order *order);
int order_hold(struct order *order);
int order_take(struct order *order);
int order_await(struct order *order);
int order_nudge(struct order *order);
int order_proceed(struct order *order);
int order_release(struct order *order);
void parties_show(struct seq_file *out);
int order_crowd(struct order *order);
int order_convoy(struct order *order);
void convoy_show(struct seq_file *out);
int order_sleep(struct order *order);
int order_idle(struct order *order);
int order_mute(struct order *order);
int order_spray(struct order *order);
void spray_exit(void);
int order_halt(struct order *order);
int order_thaw(struct order *order);
void halt_show(struct seq_file *out);

/* Threads of the fixture's own; control.c. */
void nap(void);
void sleep_for(u64 ns);
int linger(void);

#endif /* LOCKFIX_H */
