// SPDX-License-Identifier: GPL-2.0
/* A CPU that is stuck with interrupts off. */
#include "lockfix.h"

static bool halted;

/* "halt": the writer's CPU answers nothing until "thaw", or until "us" have passed. */
int order_halt(struct order *order)
{
	u64 end = fixture_clock() + (u64)order->us * NSEC_PER_USEC;

	local_irq_disable();
	WRITE_ONCE(halted, true);
	while (READ_ONCE(halted) && fixture_clock() < end)
		cpu_relax();
	WRITE_ONCE(halted, false);
	local_irq_enable();
	return 0;
}

int order_thaw(struct order *order)
{
	WRITE_ONCE(halted, false);
	return 0;
}

void halt_show(struct seq_file *out)
{
	seq_printf(out, "\"halted\":%s,", READ_ONCE(halted) ? "true" : "false");
}
