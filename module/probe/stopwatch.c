// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>

#include "probe/stopwatch.h"

DEFINE_PER_CPU(cycles_t, lm_stopwatch_started);

static unsigned long longest[LM_STRETCHES];
module_param_array_named(longest_stretches, longest, ulong, NULL, 0644);

void lm_stopwatch_note(enum lm_stretch stretch)
{
	unsigned long cycles = get_cycles() - raw_cpu_read(lm_stopwatch_started);

	if (cycles > READ_ONCE(longest[stretch]))
		WRITE_ONCE(longest[stretch], cycles);
}
