// SPDX-License-Identifier: GPL-2.0
#include <linux/spinlock.h>

#include "compat/sched.h"
#include "control/orc_cache.h"
#include "probe/orc_cache.h"
#include "util/memory.h"

/* Guards @users, and the pointer to the cache. A scan must not wait for any sleeping lock. */
static DEFINE_SPINLOCK(users_lock);
static unsigned int users;

/* Takes a reference. If there is no cache, *@fresh becomes it, unless that is NULL too. */
static bool get_or_install(struct lm_orc_cache **fresh)
{
	bool got;

	spin_lock(&users_lock);
	if (!lm_orc_cache)
		swap(lm_orc_cache, *fresh);
	got = lm_orc_cache;
	users += got;
	spin_unlock(&users_lock);
	return got;
}

int lm_orc_cache_get(void)
{
	struct lm_orc_cache *fresh = NULL;
	unsigned int i;

	if (!__is_defined(LM_HAVE_ORC) || get_or_install(&fresh))
		return 0;
	fresh = lm_alloc_large(sizeof(*fresh));
	if (!fresh)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(fresh->model); i++)
		fresh->model[i] = (unsigned long)fresh->model + (i + 2 * LM_ORC_QUARTER) * sizeof(long);
	lm_task_pretend_asleep(&fresh->other_task);
	get_or_install(&fresh);
	vfree(fresh);
	return 0;
}

void lm_orc_cache_put(void)
{
	struct lm_orc_cache *unused = NULL;

	if (!__is_defined(LM_HAVE_ORC))
		return;
	spin_lock(&users_lock);
	if (!--users)
		swap(lm_orc_cache, unused);
	spin_unlock(&users_lock);
	vfree(unused);
}

void lm_orc_cache_clear(void)
{
	struct lm_orc_cache *none = NULL;
	unsigned int i;

	if (!__is_defined(LM_HAVE_ORC) || !get_or_install(&none))
		return;
	for (i = 0; i < LM_ORC_RULES; i++)
		WRITE_ONCE(lm_orc_cache->entries[i], 0);
	lm_orc_cache_put();
}
