// SPDX-License-Identifier: GPL-2.0
#include "compat/irq_work.h"
#include "control/ustack.h"
#include "util/memory.h"

size_t lm_ustack_pool_size(void)
{
	return sizeof(struct lm_ustack_pool) +
	       LM_USTACK_POOL_SIZE * PAGE_ALIGN(sizeof(struct lm_ustack));
}

struct lm_ustack_pool *lm_ustack_pool_alloc(void)
{
	struct lm_ustack_pool *ustacks = kzalloc(sizeof(*ustacks), LM_GFP);
	unsigned int i;

	for (i = 0; ustacks && i < LM_USTACK_POOL_SIZE; i++) {
		/* Not vmalloc(): hardened usercopy may take a lock to check such memory. */
		ustacks->pool[i] = kzalloc(sizeof(struct lm_ustack), LM_GFP);
		if (!ustacks->pool[i]) {
			lm_ustack_pool_free(ustacks);
			return NULL;
		}
		lm_init_hard_irq_work(&ustacks->pool[i]->copier, lm_ustack_copy_deferred);
	}
	return ustacks;
}

void lm_ustack_pool_free(struct lm_ustack_pool *ustacks)
{
	unsigned int i;

	for (i = 0; ustacks && i < LM_USTACK_POOL_SIZE && ustacks->pool[i]; i++) {
		irq_work_sync(&ustacks->pool[i]->copier);
		kfree_sensitive(ustacks->pool[i]);
	}
	kfree(ustacks);
}

bool lm_ustack_is_ready(struct lm_ustack *ustack)
{
	return atomic_read_acquire(&ustack->stage) == LM_USTACK_READY;
}
