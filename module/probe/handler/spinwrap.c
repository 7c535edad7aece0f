// SPDX-License-Identifier: GPL-2.0
#include "probe/event.h"
#include "probe/handler/spinwrap.h"
#include "probe/staged.h"

/*
 * The lock whose wrapper is running on this CPU. The wrapper's own call of the slow path
 * hits the kprobe again, and this is how it is let through. The return address cannot be
 * used for that, because a tracer may have replaced it.
 */
static DEFINE_PER_CPU(unsigned long, wrapped);

struct lm_spinwrap_alarm lm_spinwrap_alarm;

static noinline void step_aside(unsigned long lock, enum lockmon_type type)
{
	lm_event_lost(lock, type, LM_BY_KPROBE, LOCKMON_LOST_MISSED);
	if (!READ_ONCE(lm_spinwrap_alarm.is_raised) && cpu_online(raw_smp_processor_id()) &&
	    !xchg(&lm_spinwrap_alarm.is_raised, true))
		irq_work_queue(&lm_spinwrap_alarm.work);
}

static int divert(struct kprobe *probe, struct pt_regs *regs, unsigned long wrapper,
		  enum lockmon_type type)
{
	unsigned long lock = regs_get_kernel_argument(regs, 0);

	if (lock == this_cpu_read(wrapped))
		return 0;

	/* Another tool's hook that has run already would run again in the wrapper's call. */
	if (unlikely(lm_kprobe_comes_later(probe) || lm_kprobe_shares_ftrace(probe))) {
		step_aside(lock, type);
		return 0;
	}

	instruction_pointer_set(regs, wrapper);
	return 1;
}

#define DEFINE_WRAPPER(slow_path, type, parameters, ...)			\
static void wrap_##slow_path parameters						\
{										\
	unsigned long outer = this_cpu_read(wrapped);				\
										\
	this_cpu_write(wrapped, (unsigned long)lock);				\
	if (!lm_staged_note((unsigned long)lock, type, LM_BY_KPROBE))		\
		lm_event_spin_begin((unsigned long)lock, type,			\
				    LM_STACK_START_HERE, LM_BY_KPROBE);		\
	slow_path(__VA_ARGS__);							\
	lm_event_end((unsigned long)lock, 0);					\
	this_cpu_write(wrapped, outer);						\
}										\
										\
int lm_divert_##slow_path(struct kprobe *probe, struct pt_regs *regs)		\
{										\
	return divert(probe, regs, (unsigned long)wrap_##slow_path, type);	\
}

#define DEFINE_SPINLOCK_WRAPPER(slow_path) \
	DEFINE_WRAPPER(slow_path, LOCKMON_TYPE_SPINLOCK, \
		       (struct qspinlock *lock, u32 val), lock, val)
#define DEFINE_RWLOCK_WRAPPER(slow_path, type) \
	DEFINE_WRAPPER(slow_path, LOCKMON_TYPE_##type, (struct qrwlock *lock), lock)

LM_IF_PARAVIRT_SPINLOCKS(DEFINE_SPINLOCK_WRAPPER(native_queued_spin_lock_slowpath))
LM_IF_PARAVIRT_SPINLOCKS(DEFINE_SPINLOCK_WRAPPER(__pv_queued_spin_lock_slowpath))
LM_IF_NATIVE_SPINLOCKS(DEFINE_SPINLOCK_WRAPPER(queued_spin_lock_slowpath))
LM_IF_QUEUED_RWLOCKS(DEFINE_RWLOCK_WRAPPER(queued_read_lock_slowpath, RWLOCK_READ))
LM_IF_QUEUED_RWLOCKS(DEFINE_RWLOCK_WRAPPER(queued_write_lock_slowpath, RWLOCK_WRITE))
