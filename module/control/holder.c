// SPDX-License-Identifier: GPL-2.0
#include "control/holder.h"
#include "util/memory.h"

static size_t entry_size(bool stacks)
{
	return stacks ? sizeof(struct lm_handover) : offsetof(struct lm_handover, frames);
}

size_t lm_holders_size(bool stacks)
{
	return sizeof(struct lm_holders) + LM_RINGS * LM_RING_ENTRIES * entry_size(stacks);
}

struct lm_holders *lm_holders_alloc(bool stacks, struct pid_namespace *ns)
{
	struct lm_holders *holders = lm_alloc_large(lm_holders_size(stacks));

	if (holders) {
		holders->ns = ns;
		holders->entry_size = entry_size(stacks);
	}
	return holders;
}
