/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names a lock by where it is: in a NUMA node's data, or in a per-CPU variable. Process
 * context; no lock is needed. The lock may have been freed, so it is never read.
 */
#ifndef LM_NAMING_LOCATION_H
#define LM_NAMING_LOCATION_H

#include <linux/kconfig.h>

#include "compat/compat.h"
#include "uapi/lockmon.h"

#define LM_RQ_LOCK	"rq_lock"
#define LM_ZONE_LOCK	"zone_lock"
#define LM_LRU_LOCK \
	(__is_defined(LM_HAVE_LRUVEC_LOCK) ? "lruvec.lru_lock" : "pglist_data.lru_lock")

/**
 * struct lm_location - what a lock's address says about it
 * @place: whether it belongs to a CPU or a node
 * @place_id: which one
 * @class: its name, if the address is enough to tell; or NULL
 * @variable: for a per-CPU lock, the address of the per-CPU variable; otherwise 0
 * @variable_has_symbol: whether the kernel's symbol look-up is right for @variable
 */
struct lm_location {
	enum lockmon_place place;
	u32 place_id;
	const char *class;
	unsigned long variable;
	bool variable_has_symbol;
};

int lm_location_init(void);
void lm_location_exit(void);
struct lm_location lm_location_of(unsigned long address);

/*
 * Notes that this per-CPU variable is the run queue's lock, so that its address is enough
 * from now on. Returns false if another variable is already known to be that lock.
 */
bool lm_location_claim_rq_lock(const struct lm_location *location);

#endif /* LM_NAMING_LOCATION_H */
