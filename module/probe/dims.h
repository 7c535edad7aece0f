/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The optional dimensions, which go in a key's struct lm_key_extra. A short key is quicker to
 * write, hash and compare, so a probe leaves out the words that no dimension of its capture uses.
 *
 * To add one, give it a bit in uapi/lockmon.h and a field in key.h. Then list it in
 * dim_table.c and, in dims.c, save its value and write that to the key. Tables, the store and
 * the netlink encoder need no change.
 *
 * Probe context, though process context uses it too. It takes no locks, and writes only
 * to the waiter or the key that its caller owns.
 */
#ifndef LM_PROBE_DIMS_H
#define LM_PROBE_DIMS_H

#include "probe/state.h"

/* As the current task's wait begins, saves the values that will be gone by its end. */
void lm_dims_save(struct lm_probe_state *state, struct lm_probe_cpu *cpu, struct lm_waiter *waiter,
		  u64 now);

/* Writes @waiter's key for @dims to @key, up to the holder, and returns where that would go. */
u64 *lm_dims_write_key(struct lm_key *key, const struct lm_waiter *waiter, u32 dims);
/* Ends @key with its holder, @at that place. @activity is read only if @dims need it. */
void lm_dims_write_holder(struct lm_key *key, u64 *at, const struct lm_holder *holder,
			  const struct lm_activity *activity, u32 dims);

#endif /* LM_PROBE_DIMS_H */
