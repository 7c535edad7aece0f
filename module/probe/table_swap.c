// SPDX-License-Identifier: GPL-2.0
#include "probe/account.h"
#include "probe/cpu_state.h"
#include "probe/table_swap.h"

void lm_table_swap_here(void *data)
{
	struct lm_table_swap *request = data;
	unsigned long flags;

	if (!lm_probe_enter(&flags))
		return;
	lm_account_woken(request->state, request->cpu);
	lm_account_ended(request->state, request->cpu);
	swap(request->table, request->cpu->table);
	lm_probe_leave(flags);
}
