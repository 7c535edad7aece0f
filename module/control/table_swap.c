// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>

#include "control/table.h"
#include "control/table_swap.h"
#include "probe/table_swap.h"

struct lm_table *lm_table_swap(struct lm_probe_state *state, unsigned int cpu,
			       struct lm_table *empty)
{
	struct lm_table_swap request = { state, per_cpu_ptr(state->cpu, cpu), empty };

	/* Do not disturb a CPU that has seen no wait, as it may be idle or isolated. */
	if (!lm_probe_state_has_woken(request.cpu) && !lm_probe_state_has_ended(request.cpu) &&
	    lm_table_is_empty(READ_ONCE(request.cpu->table)))
		return NULL;
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_function_single(cpu, lm_table_swap_here, &request, true);
	else
		lm_table_swap_here(&request);
	cpus_read_unlock();
	return request.table == empty ? NULL : request.table;
}
