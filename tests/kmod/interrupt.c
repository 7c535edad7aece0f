// SPDX-License-Identifier: GPL-2.0
/*
 * Waits in interrupts, on top of a task's wait. The lock is a bare
 * arch_spinlock_t, which lockdep does not see: it would object to a holder
 * that leaves interrupts on, and to any lock in an NMI.
 */
#include <linux/interrupt.h>
#include <linux/smp.h>
#include <linux/string.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "lockfix.h"

static arch_spinlock_t lockfix_interrupt = __ARCH_SPIN_LOCK_UNLOCKED;
static struct attempt attempt;
static atomic_t staged;		/* somebody is using the two above */
static bool finished;

static noinline void fixture_interrupt_wants(void)
{
	attempt.asked = fixture_clock();
	arch_spin_lock(&lockfix_interrupt);
	attempt.got = fixture_clock();
	arch_spin_unlock(&lockfix_interrupt);
	/* Pairs with interrupt_and_block(). */
	smp_store_release(&finished, true);
}

static void on_softirq(unsigned long unused)
{
	fixture_interrupt_wants();
}

static struct tasklet_struct tasklet = { .func = on_softirq };

static void raise_tasklet(void *unused)
{
	tasklet_hi_schedule(&tasklet);
}

static void on_hardirq(void *unused)
{
	fixture_interrupt_wants();
}

#ifdef CONFIG_X86

static atomic_t nmi_cpu = ATOMIC_INIT(-1);

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	int cpu = smp_processor_id();

	if (atomic_cmpxchg(&nmi_cpu, cpu, -1) != cpu)
		return NMI_DONE;
	fixture_interrupt_wants();
	return NMI_HANDLED;
}

static void send_nmi(unsigned int cpu)
{
	unsigned long flags;

	atomic_set(&nmi_cpu, cpu);
	local_irq_save(flags);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	local_irq_restore(flags);
}

int interrupts_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

static void forget_nmi(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

#else

static void send_nmi(unsigned int cpu)
{
}

int interrupts_init(void)
{
	return 0;
}

static void forget_nmi(void)
{
}

#endif

void interrupts_exit(void)
{
	forget_nmi();
	tasklet_kill(&tasklet);
	/* A handler may not have returned yet. */
	synchronize_rcu();
}

/* Returns the kind, or an error if such an interrupt cannot hit a spinning task here. */
int interrupt_kind(const char *name)
{
	int kind = match_string(kind_names, ALL_KINDS, name);

	if (kind == KIND_HARDIRQ ||
	    (kind == KIND_SOFTIRQ && !IS_ENABLED(CONFIG_PREEMPT_RT)) ||
	    (kind == KIND_NMI && IS_ENABLED(CONFIG_X86)))
		return kind;
	return -EINVAL;
}

/* Makes an interrupt on @cpu wait for @ns. Preemption must be off. */
void interrupt_and_block(enum kind kind, unsigned int cpu, u64 ns)
{
	while (atomic_cmpxchg(&staged, 0, 1))
		cpu_relax();
	finished = false;
	attempt.lock.address = &lockfix_interrupt;
	arch_spin_lock(&lockfix_interrupt);
	spin_fake_first_waiter(&lockfix_interrupt);

	if (kind == KIND_NMI)
		send_nmi(cpu);
	else
		smp_call_function_single(cpu, kind == KIND_HARDIRQ ? on_hardirq : raise_tasklet,
					 NULL, false);
	while (!spin_has_queue(&lockfix_interrupt))
		cpu_relax();
	attempt.seen = fixture_clock();
	spin_for(ns);
	spin_drop_first_waiter(&lockfix_interrupt);
	attempt.released = fixture_clock();
	arch_spin_unlock(&lockfix_interrupt);

	/* Pairs with fixture_interrupt_wants(). */
	while (!smp_load_acquire(&finished))
		cpu_relax();
	tally_attempt(kind, &attempt);
	atomic_set_release(&staged, 0);
}
