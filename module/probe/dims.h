/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The optional dimensions, which go in a key's struct lm_key_extra.
 *
 * To add one, give it a bit in uapi/lockmon.h and a field in key.h. Then, in dims.c, list
 * it in the table, save its value and write that to the key. Tables, the store and the
 * netlink encoder need no change.
 *
 * Probe context, though process context uses it too. It takes no locks, and writes only
 * to the waiter or the key that its caller owns.
 */
#ifndef LM_PROBE_DIMS_H
#define LM_PROBE_DIMS_H

#include "probe/state.h"

/* What must be done to a value before it leaves the module. */
enum lm_dim_kind {
	LM_DIM_NUMBER,	/* a u32, which is sent as it is */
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

/* How many 64-bit words of struct lm_key_extra a key needs for @dims. */
unsigned int lm_dims_words(u32 dims);

/* As the current task's wait begins, saves the values that will be gone by its end. */
void lm_dims_save(struct lm_probe_state *state, struct lm_probe_cpu *cpu, struct lm_waiter *waiter,
		  u64 now);

/*
 * Writes @waiter's key for @dims to @key, and returns its extra part, which is
 * @words long: see lm_dims_words(). The holder is left unknown.
 */
struct lm_key_extra *lm_dims_write_key(struct lm_key *key, const struct lm_waiter *waiter, u32 dims,
				       unsigned long words);

#endif /* LM_PROBE_DIMS_H */
