/* SPDX-License-Identifier: GPL-2.0 */
/* Where each optional dimension is in a key; see dims.h. Probe context, or any other. No state. */
#ifndef LM_PROBE_DIM_TABLE_H
#define LM_PROBE_DIM_TABLE_H

#include <linux/types.h>

/* What must be done to a value before it leaves the module. */
enum lm_dim_kind {
	LM_DIM_NUMBER,	/* a u32, which is sent as it is */
	LM_DIM_LABEL,	/* a u64 id, which the fold has turned into a label */
	LM_DIM_ADDRESS,	/* a u64, which some readers may not see */
	LM_DIM_ACTOR,	/* its id depends on the reader's pid namespace */
};

/* Where the value of @dim, one of LOCKMON_DIM_*, is in struct lm_key_extra. */
struct lm_dim {
	u32 dim;
	enum lm_dim_kind kind;
	u16 offset;
	u16 end;
};

/* The last entry is empty. A holder's stack is not listed, since its length varies. */
extern const struct lm_dim lm_dims[];

/* Returns a bit for each word of struct lm_key_extra that all keys with @dims have. */
u32 lm_dims_words(u32 dims);

#endif /* LM_PROBE_DIM_TABLE_H */
