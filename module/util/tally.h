/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A row's figures; enum lockmon_row_attr says what each one means. Any context. A tally
 * belongs to the table or store that it is in, and is guarded as that is.
 */
#ifndef LM_UTIL_TALLY_H
#define LM_UTIL_TALLY_H

#include "uapi/lockmon.h"

struct lm_tally {
	struct lockmon_times wait;
	struct lockmon_times spin;
	struct lockmon_times sleep;
	struct lockmon_times hold;
	u64 failed;
	u64 sampled;
	u64 worst_began;
	struct lockmon_actor worst;
};

#endif /* LM_UTIL_TALLY_H */
