// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "probe/account.h"
#include "probe/active.h"
#include "probe/orc_cache.h"

DEFINE_PER_CPU_ALIGNED(struct lm_cpu_state, lm_cpu_state);
struct hlist_head lm_active_states __read_mostly;
bool lm_active_is_filtered __read_mostly;
struct lm_probe_state *lm_active_fast_path __read_mostly;

int lm_active_start(void)
{
	unsigned int cpu;

	/* The last probes may have gone between a begin and its end. */
	for_each_possible_cpu(cpu)
		per_cpu(lm_cpu_state, cpu) = (struct lm_cpu_state){};
	return lm_unwind_start();
}

void lm_active_stop(void)
{
	lm_unwind_stop();
}

void lm_active_forget_code(void)
{
	lm_unwind_forget();
}

static void note_shortcuts(void)
{
	struct lm_probe_state *state, *fast_path = NULL;
	bool filtered = true;

	hlist_for_each_entry(state, &lm_active_states, node) {
		bool rejects = lm_filter_rejects_early(state->filter);

		filtered &= rejects && !state->holders;
		if (state->fast_path && !rejects && hlist_is_singular_node(&state->node, &lm_active_states))
			fast_path = state;
	}
	WRITE_ONCE(lm_active_is_filtered, filtered);
	/* A probe that finds it here must find it ready. */
	smp_store_release(&lm_active_fast_path, fast_path);
}

void lm_active_add(struct lm_probe_state *state)
{
	hlist_add_head_rcu(&state->node, &lm_active_states);
	note_shortcuts();
}

void lm_active_remove(struct lm_probe_state *state)
{
	hlist_del_rcu(&state->node);
	note_shortcuts();
	/* This waits for the tracepoints' shortcuts, and the IPIs for the events themselves. */
	tracepoint_synchronize_unregister();
	cpus_read_lock();
	kick_all_cpus_sync();
	cpus_read_unlock();
}

struct exchange {
	struct lm_probe_state *state;
	struct lm_probe_cpu *cpu;
	struct lm_table *table;
};

static void exchange_table(void *data)
{
	struct exchange *exchange = data;
	unsigned long flags;

	if (!lm_enter(&flags))
		return;
	lm_account_ended(exchange->state, exchange->cpu);
	swap(exchange->table, exchange->cpu->table);
	lm_leave(flags);
}

struct lm_table *lm_active_take_table(struct lm_probe_state *state, unsigned int cpu,
				      struct lm_table *empty)
{
	struct exchange exchange = { state, per_cpu_ptr(state->cpu, cpu), empty };

	/* Idle and isolated CPUs get no IPI. */
	if (!lm_state_has_ended(exchange.cpu) && lm_table_is_empty(READ_ONCE(exchange.cpu->table)))
		return NULL;
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_function_single(cpu, exchange_table, &exchange, true);
	else
		exchange_table(&exchange);
	cpus_read_unlock();
	return exchange.table == empty ? NULL : exchange.table;
}
