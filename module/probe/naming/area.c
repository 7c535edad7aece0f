// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "probe/naming/area.h"

struct lm_areas lm_areas __ro_after_init;

const struct lm_area *lm_area_of(unsigned long address)
{
	const struct lm_area *area;
	unsigned int step;

	for (step = 0; step < LM_AREA_MAX_STEPS; step++) {
		area = lm_area_entry(address, step);
		if (address - area->start < area->size)
			return area;
		if (!area->size)
			break;
	}
	return NULL;
}
