// SPDX-License-Identifier: GPL-2.0
#include "probe/dim_table.h"
#include "util/key.h"

#define DIM(name, kind, field) {					\
	LOCKMON_DIM_##name, LM_DIM_##kind,				\
	offsetof(struct lm_key_extra, field), offsetofend(struct lm_key_extra, field) \
}

const struct lm_dim lm_dims[] = {
	DIM(ADDRESS, ADDRESS, address),
	DIM(TASK, ACTOR, task),
	DIM(CPU, NUMBER, cpu),
	DIM(USER_STACK, NUMBER, ustack),
	DIM(PROCESS, ACTOR, process),
	DIM(HOLDER, ACTOR, holder.actor),
	DIM(HOLDER_CGROUP, LABEL, holder.cgroup),
	DIM(HOLDER_STATE, NUMBER, holder_state),
	{}
};

#define WORD_OF(field) BIT(offsetof(struct lm_key_extra, field) / sizeof(u64))

u32 lm_dims_words(u32 dims)
{
	u32 words = (dims & LOCKMON_DIM_ADDRESS ? WORD_OF(place) : 0) |
		    (dims & LOCKMON_DIM_HOLDER_STACK ? WORD_OF(holder_depth) : 0);
	const struct lm_dim *each;

	for (each = lm_dims; each->dim; each++)
		if (dims & each->dim)
			words |= GENMASK((each->end - 1) / sizeof(u64), each->offset / sizeof(u64));
	return words;
}
