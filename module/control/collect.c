// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "control/collect.h"
#include "probe/account.h"
#include "probe/cpu_state.h"

#define FIRST_NAP_US	50U
#define LONGEST_NAP_US	10000U

/* A CPU has its table out for well under this many turns of a loop, unless it is held up. */
#define SPINS		100

/* Sleeps for a moment, or returns false if patience has run out. */
static bool nap(struct lm_patience *patience)
{
	if (time_after_eq(jiffies, patience->deadline) || fatal_signal_pending(current))
		return false;

	patience->nap = clamp(2 * patience->nap, FIRST_NAP_US, LONGEST_NAP_US);
	usleep_range(patience->nap, 2 * patience->nap);
	return true;
}

/* The caller is on @cpu, or that is offline and stays so. */
static void count_ended(struct lm_probe_cpu *cpu)
{
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	lm_account_ended(cpu->state, cpu);
	lm_probe_leave(flags);
}

/* This runs in an interrupt on the CPU that was asked. */
static void answer(void *data)
{
	struct lm_probe_cpu *cpu = data;

	count_ended(cpu);
	/* Pairs with is_asked(). */
	smp_store_release(&cpu->is_asked, false);
}

static bool is_asked(const struct lm_probe_cpu *cpu)
{
	/* Pairs with answer(). */
	return smp_load_acquire(&cpu->is_asked);
}

/* Counts, on this CPU, the sleep that @from has set aside. */
static void take_woken(struct lm_probe_state *state, struct lm_probe_cpu *from)
{
	unsigned long flags;

	/* If that CPU has just taken it itself, the caller must then see it in its queue. */
	if (!smp_load_acquire(&from->woken.waiter) || !lm_probe_enter(&flags))
		return;
	lm_account_woken(state, raw_cpu_ptr(state->cpu), from);
	lm_probe_leave(flags);
}

/* Returns whether there is an answer to wait for. */
static bool ask(struct lm_probe_cpu *cpu)
{
	if (cpu->is_isolated)
		return true;

	cpu->call.func = answer;
	cpu->call.info = cpu;
	WRITE_ONCE(cpu->is_asked, true);
	if (!smp_call_function_single_async(cpu->id, &cpu->call))
		return true;
	WRITE_ONCE(cpu->is_asked, false);

	/* It is offline. Do not wait for hotplug to finish, since that may be stuck too. */
	if (cpus_read_trylock()) {
		if (!cpu_online(cpu->id))
			count_ended(cpu);
		cpus_read_unlock();
	}
	return false;
}

void lm_collect_ended(struct lm_probe_state *state, struct cpumask *asked,
		      struct lm_patience *patience)
{
	struct lm_probe_cpu *cpu;
	unsigned int id;

	cpumask_clear(asked);
	for_each_possible_cpu(id) {
		cpu = per_cpu_ptr(state->cpu, id);
		take_woken(state, cpu);
		if (lm_probe_state_has_ended(cpu) && !is_asked(cpu) && ask(cpu))
			__cpumask_set_cpu(id, asked);
	}

	for_each_cpu(id, asked) {
		cpu = per_cpu_ptr(state->cpu, id);
		while ((cpu->is_isolated ? lm_probe_state_has_ended(cpu) : is_asked(cpu)) &&
		       nap(patience))
			;
	}
}

struct lm_table *lm_collect_table(struct lm_probe_state *state, unsigned int cpu,
				  struct lm_table *empty, struct lm_patience *patience)
{
	struct lm_table **parked = &per_cpu_ptr(state->cpu, cpu)->parked, *table;
	unsigned int spins = 0;

	do {
		table = READ_ONCE(*parked);
		if (table && cmpxchg(parked, table, empty) == table)
			return table;
		cpu_relax();
	} while (++spins < SPINS || nap(patience));
	return NULL;
}

void lm_collect_finish(struct lm_probe_state *state)
{
	unsigned int id;

	for_each_possible_cpu(id)
		while (is_asked(per_cpu_ptr(state->cpu, id)))
			msleep(20);
}
