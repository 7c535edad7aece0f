// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel_stat.h>
#include <linux/percpu.h>

#include "compat/fields.tried.h"
#include "naming/location.h"
#include "naming/symbol.h"

/* Modules' per-CPU variables come after the kernel's, so this one shows roughly where. */
static DEFINE_PER_CPU(long, landmark);
/* The end of the kernel's own per-CPU variables, or the lowest place that it can be. */
static unsigned long kernel_percpu_end;
/* The per-CPU address of the run queue's lock, or 0 until a caller rule has identified it. */
static unsigned long rq_lock_variable;
/* The part of the per-CPU run queue that has that lock and no other, if it is known. */
static unsigned long rq_head, rq_head_size;

#define ADDRESS_OF(variable) ((__force unsigned long)&(variable))

static noinline_for_stack void find_kernel_percpu_end(void)
{
	unsigned long address = ADDRESS_OF(landmark);
	unsigned long lowest = address - PERCPU_MODULE_RESERVE;
	struct lm_symbol symbol;

	/*
	 * Beyond the kernel's per-CPU variables, a look-up finds unrelated symbols that
	 * happen to have the same addresses. So search back from the landmark for where
	 * they end.
	 */
	while (address > lowest && lm_symbol_find(&symbol, address)) {
		address -= symbol.offset;
		if (!strcmp(symbol.name, "__per_cpu_end")) {
			kernel_percpu_end = address;
			return;
		}
		address--;
	}
	kernel_percpu_end = lowest;
}

static bool find_in_nodes(struct lm_location *location, unsigned long address)
{
	int id;

	for_each_online_node(id) {
		const struct pglist_data *node = NODE_DATA(id);

		if (address - (unsigned long)node >= sizeof(*node))
			continue;
		location->place = LOCKMON_PLACE_NODE;
		location->place_id = id;
		if (lm_is_lruvec_lock(node, address) || lm_is_node_lru_lock(node, address))
			location->class = LM_LRU_LOCK;
		else if (lm_is_zone_lock(node, address))
			location->class = LM_ZONE_LOCK;
		return true;
	}
	return false;
}

static void find_in_cpus(struct lm_location *location, unsigned long address)
{
	/* The bounds of the static per-CPU area are not exported, but these lie within it. */
	unsigned long lowest = ADDRESS_OF(kstat);
	unsigned long highest = ADDRESS_OF(landmark) + PERCPU_MODULE_RESERVE;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		unsigned long variable = address - per_cpu_offset(cpu);

		if (variable < lowest || variable >= highest)
			continue;
		location->place = LOCKMON_PLACE_CPU;
		location->place_id = cpu;
		location->variable = variable;
		location->variable_has_symbol = variable < kernel_percpu_end;
		if (variable - rq_head < rq_head_size || variable == READ_ONCE(rq_lock_variable))
			location->class = LM_RQ_LOCK;
		return;
	}
}

/*
 * Too many functions take the run queue's lock for a rule to list them all, and until one
 * that is listed has to wait, the others would report it under its symbol. So find it in
 * advance: it is the only lock that comes before the fair run queue in struct rq.
 */
static noinline_for_stack void find_rq_head(void)
{
	struct lm_location cfs_rq = {};
	struct lm_symbol symbol;

	find_in_cpus(&cfs_rq, lm_boot_cfs_rq());
	if (cfs_rq.variable_has_symbol && lm_symbol_find(&symbol, cfs_rq.variable) &&
	    !strcmp(symbol.name, "runqueues")) {
		rq_head = cfs_rq.variable - symbol.offset;
		rq_head_size = symbol.offset;
	}
}

void lm_location_init(void)
{
	find_kernel_percpu_end();
	find_rq_head();
}

struct lm_location lm_location_of(unsigned long address)
{
	struct lm_location location = {};

	if (!find_in_nodes(&location, address))
		find_in_cpus(&location, address);
	return location;
}

bool lm_location_claim_rq_lock(const struct lm_location *location)
{
	unsigned long known = cmpxchg(&rq_lock_variable, 0, location->variable);

	return !known || known == location->variable;
}
