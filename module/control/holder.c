// SPDX-License-Identifier: GPL-2.0
#include "control/holder.h"
#include "util/memory.h"

static size_t entry_size(u32 dims)
{
	return dims & LM_PROFILE_DIMS ? sizeof(struct lm_handover) :
					offsetof(struct lm_handover, profile);
}

size_t lm_holders_size(u32 dims)
{
	return sizeof(struct lm_holders) +
	       LM_RINGS * (LM_RING_ENTRIES + LM_LONG_HOLDS) * entry_size(dims);
}

struct lm_holders *lm_holders_alloc(struct lm_holder_form form)
{
	struct lm_holders *holders = lm_alloc_large(lm_holders_size(form.dims));

	if (holders) {
		holders->form = form;
		holders->entry_size = entry_size(form.dims);
	}
	return holders;
}
