// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel_stat.h>
#include <linux/percpu.h>

#include "compat/fields.tried.h"
#include "naming/location.h"
#include "naming/symbol.h"
#include "probe/naming/area.h"
#include "util/memory.h"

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

static void __init add_area(struct lm_area area)
{
	unsigned long block = round_down(area.start, BIT(LM_AREA_BLOCK_SHIFT));
	unsigned int step;

	for (; block < area.start + area.size; block += BIT(LM_AREA_BLOCK_SHIFT)) {
		for (step = 0; step < LM_AREA_MAX_STEPS - 1 && lm_area_entry(block, step)->size; step++)
			;
		*lm_area_entry(block, step) = area;
	}
}

static int __init find_areas(void)
{
	/* The bounds of the static per-CPU area are not exported, but these lie within it. */
	unsigned long lowest = ADDRESS_OF(kstat);
	size_t size = ADDRESS_OF(landmark) + PERCPU_MODULE_RESERVE - lowest;
	size_t entries = num_possible_cpus() * (2 + (size >> LM_AREA_BLOCK_SHIFT)) +
			 num_online_nodes() * (2 + (sizeof(struct pglist_data) >> LM_AREA_BLOCK_SHIFT));
	unsigned int id;

	lm_areas.bits = order_base_2(2 * entries + LM_AREA_MAX_STEPS);
	lm_areas.entries = lm_alloc_large(sizeof(struct lm_area) << lm_areas.bits);
	if (!lm_areas.entries)
		return -ENOMEM;

	lm_areas.first_cpu = lowest + per_cpu_offset(0);
	for_each_possible_cpu(id)
		add_area((struct lm_area){ lowest + per_cpu_offset(id), size, LOCKMON_PLACE_CPU, id });
	for_each_online_node(id)
		add_area((struct lm_area){ (unsigned long)NODE_DATA(id), sizeof(struct pglist_data),
					   LOCKMON_PLACE_NODE, id });
	return 0;
}

struct lm_location lm_location_of(unsigned long address)
{
	const struct lm_area *area = lm_area_of(address);
	struct lm_location location = {};
	const struct pglist_data *node;

	if (!area)
		return location;

	location.place = area->place;
	location.place_id = area->id;
	if (area->place == LOCKMON_PLACE_CPU) {
		location.variable = address - per_cpu_offset(area->id);
		location.variable_has_symbol = location.variable < kernel_percpu_end;
		if (location.variable - rq_head < rq_head_size ||
		    location.variable == READ_ONCE(rq_lock_variable))
			location.class = LM_RQ_LOCK;
		return location;
	}

	node = (const struct pglist_data *)area->start;
	if (lm_is_lruvec_lock(node, address) || lm_is_node_lru_lock(node, address))
		location.class = LM_LRU_LOCK;
	else if (lm_is_zone_lock(node, address))
		location.class = LM_ZONE_LOCK;
	return location;
}

/*
 * Too many functions take the run queue's lock for a rule to list them all, and until one
 * that is listed has to wait, the others would report it under its symbol. So find it in
 * advance: it is the only lock that comes before the fair run queue in struct rq.
 */
static noinline_for_stack void find_rq_head(void)
{
	struct lm_location cfs_rq = lm_location_of(lm_boot_cfs_rq());
	struct lm_symbol symbol;

	if (cfs_rq.variable_has_symbol && lm_symbol_find(&symbol, cfs_rq.variable) &&
	    !strcmp(symbol.name, "runqueues")) {
		rq_head = cfs_rq.variable - symbol.offset;
		rq_head_size = symbol.offset;
	}
}

int __init lm_location_init(void)
{
	int err = find_areas();

	if (err)
		return err;

	find_kernel_percpu_end();
	find_rq_head();
	return 0;
}

void lm_location_exit(void)
{
	vfree(lm_areas.entries);
}

bool lm_location_claim_rq_lock(const struct lm_location *location)
{
	unsigned long known = cmpxchg(&rq_lock_variable, 0, location->variable);

	return !known || known == location->variable;
}
