// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "account.h"
#include "roster.h"
#include "unwind.h"

DEFINE_PER_CPU_ALIGNED(struct lm_cpu_state, lm_cpu_state);
struct hlist_head lm_recorders __read_mostly;
bool lm_roster_is_filtered __read_mostly;
struct lm_recorder *lm_roster_plain __read_mostly;

int lm_roster_start(void)
{
	unsigned int cpu;

	/* The last probes may have gone between a begin and its end. */
	for_each_possible_cpu(cpu)
		per_cpu(lm_cpu_state, cpu) = (struct lm_cpu_state){};
	return lm_unwind_start();
}

void lm_roster_stop(void)
{
	lm_unwind_stop();
}

void lm_roster_forget_code(void)
{
	lm_unwind_forget();
}

static void note_shortcuts(void)
{
	struct lm_recorder *recorder, *plain = NULL;
	bool filtered = true;

	hlist_for_each_entry(recorder, &lm_recorders, node) {
		bool rejects = lm_filter_rejects_early(recorder->filter);

		filtered &= rejects && !recorder->holders;
		if (recorder->plain && !rejects && hlist_is_singular_node(&recorder->node, &lm_recorders))
			plain = recorder;
	}
	WRITE_ONCE(lm_roster_is_filtered, filtered);
	/* A probe that finds it here must find it ready. */
	smp_store_release(&lm_roster_plain, plain);
}

void lm_roster_add(struct lm_recorder *recorder)
{
	hlist_add_head_rcu(&recorder->node, &lm_recorders);
	note_shortcuts();
}

void lm_roster_remove(struct lm_recorder *recorder)
{
	hlist_del_rcu(&recorder->node);
	note_shortcuts();
	/* This waits for the tracepoints' shortcuts, and the IPIs for the events themselves. */
	tracepoint_synchronize_unregister();
	cpus_read_lock();
	kick_all_cpus_sync();
	cpus_read_unlock();
}

struct exchange {
	struct lm_recorder *recorder;
	struct lm_recorder_cpu *cpu;
	struct lm_table *table;
};

static void exchange_table(void *data)
{
	struct exchange *exchange = data;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_account_over(exchange->recorder, exchange->cpu);
	swap(exchange->table, exchange->cpu->table);
	lm_leave(flags);
}

struct lm_table *lm_roster_take_table(struct lm_recorder *recorder, unsigned int cpu,
				      struct lm_table *empty)
{
	struct exchange exchange = { recorder, per_cpu_ptr(recorder->cpu, cpu), empty };

	/* Idle and isolated CPUs get no IPI. */
	if (!lm_recorder_has_over(exchange.cpu) && lm_table_is_empty(READ_ONCE(exchange.cpu->table)))
		return NULL;
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_function_single(cpu, exchange_table, &exchange, true);
	else
		exchange_table(&exchange);
	cpus_read_unlock();
	return exchange.table == empty ? NULL : exchange.table;
}
