// SPDX-License-Identifier: GPL-2.0
#include "compat/rcu.h"
#include "control/timeline.h"
#include "probe/clock.h"
#include "util/memory.h"

int lm_timelines_start(void)
{
	struct lm_timelines *timelines = lm_alloc_large(sizeof(*timelines));

	if (!timelines)
		return -ENOMEM;
	timelines->since = lm_now();
	/* A probe that sees the pointer must also see the contents. */
	smp_store_release(&lm_timelines, timelines);
	return 0;
}

void lm_timelines_stop(void)
{
	struct lm_timelines *timelines = xchg(&lm_timelines, NULL);

	lm_synchronize();
	vfree(timelines);
}
