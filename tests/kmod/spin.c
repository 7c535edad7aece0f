// SPDX-License-Identifier: GPL-2.0
/* Staging waits that spin, by what a queued spinlock's word shows. */
#include <linux/kallsyms.h>
#include <linux/smp.h>
#include <linux/stacktrace.h>
#include <linux/string.h>

#include "lockfix.h"

void spin_for(u64 ns)
{
	u64 end = fixture_clock() + ns;

	while (fixture_clock() < end)
		cpu_relax();
}

/*
 * Returns in two tasks at once, each with a CPU that it will keep until
 * spin_part(). Whoever comes first backs off now and then, because the other
 * may be held up by stop_machine() or by a call to this very CPU.
 */
void spin_meet(atomic_t *arrived, bool irqs_off)
{
	for (;;) {
		u64 end = fixture_clock() + NSEC_PER_MSEC;

		preempt_disable();
		if (irqs_off)
			local_irq_disable();
		atomic_inc(arrived);
		while (atomic_read(arrived) < 2 && fixture_clock() < end)
			cpu_relax();
		if (atomic_cmpxchg(arrived, 1, 0) != 1)
			return;
		spin_part(irqs_off);
		cond_resched();
	}
}

void spin_part(bool irqs_off)
{
	if (irqs_off)
		local_irq_enable();
	preempt_enable();
}

/*
 * A lock's first waiter only sets the pending bit, and fires no tracepoint. A
 * holder that sets the bit itself sends the next comer to the queue. Returns
 * false if there is a real first waiter.
 */
bool spin_fake_first_waiter(arch_spinlock_t *lock)
{
	return !(atomic_fetch_or(_Q_PENDING_VAL, &lock->val) & _Q_PENDING_VAL);
}

void spin_drop_first_waiter(arch_spinlock_t *lock)
{
	atomic_andnot(_Q_PENDING_VAL, &lock->val);
}

bool spin_has_first_waiter(arch_spinlock_t *lock)
{
	return atomic_read(&lock->val) & _Q_PENDING_VAL;
}

bool spin_has_queue(arch_spinlock_t *lock)
{
	return atomic_read(&lock->val) & _Q_TAIL_MASK;
}

#ifdef CONFIG_X86

#define SAMPLE_DEPTH 16

static void sample_stack(void *frames)
{
#ifdef CONFIG_ARCH_STACKWALK
	stack_trace_save(frames, SAMPLE_DEPTH, 0);
#else
	save_stack_trace(&(struct stack_trace){ .max_entries = SAMPLE_DEPTH, .entries = frames });
#endif
}

/*
 * Under a hypervisor, a waiter may spin without marking the lock. So interrupt
 * its CPU and see where it is.
 */
bool spin_tests_and_sets(unsigned int cpu)
{
	unsigned long frames[SAMPLE_DEPTH] = {};
	char name[KSYM_SYMBOL_LEN];
	unsigned int i;

	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR) || irqs_disabled())
		return false;
	smp_call_function_single(cpu, sample_stack, frames, true);
	for (i = 0; i < SAMPLE_DEPTH && frames[i]; i++) {
		sprint_symbol(name, frames[i]);
		if (strstr(name, "queued_spin_lock_slowpath"))
			return true;
	}
	return false;
}

#else

bool spin_tests_and_sets(unsigned int cpu)
{
	return false;
}

#endif
