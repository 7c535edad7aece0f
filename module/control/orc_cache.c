// SPDX-License-Identifier: GPL-2.0
#include "control/orc_cache.h"
#include "probe/orc_cache.h"
#include "util/memory.h"

int lm_orc_cache_alloc(void)
{
	unsigned int i;

	lm_orc_cache = lm_alloc_large(sizeof(*lm_orc_cache));
	if (!lm_orc_cache)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(lm_orc_cache->model); i++)
		lm_orc_cache->model[i] = (unsigned long)lm_orc_cache->model +
					 (i + 2 * LM_ORC_QUARTER) * sizeof(long);
	return 0;
}

void lm_orc_cache_free(void)
{
	vfree(lm_orc_cache);
	lm_orc_cache = NULL;
}

void lm_orc_cache_clear(void)
{
	unsigned int i;

	for (i = 0; lm_orc_cache && i < LM_ORC_RULES; i++)
		WRITE_ONCE(lm_orc_cache->entries[i], 0);
}
