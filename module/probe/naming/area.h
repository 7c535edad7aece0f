/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the CPU or node whose own data an address is in, in a time that does not depend on how many
 * there are. Probe context; no locks. naming/location.c fills in the table when the module loads.
 */
#ifndef LM_PROBE_NAMING_AREA_H
#define LM_PROBE_NAMING_AREA_H

#include <linux/bitops.h>
#include <linux/hash.h>

#include "uapi/lockmon.h"

/* An area has an entry for each block of this size that it touches, near that block's hash. */
#define LM_AREA_BLOCK_SHIFT	18
#define LM_AREA_MAX_STEPS	32

/* A CPU's static per-CPU variables, or a node's struct pglist_data. @size is 0 in a free entry. */
struct lm_area {
	unsigned long start;
	u32 size;
	u16 place;	/* enum lockmon_place */
	u16 id;
};

struct lm_areas {
	struct lm_area *entries;
	unsigned int bits;
	unsigned long first_cpu;	/* where the first CPU's area starts */
};

extern struct lm_areas lm_areas;

static inline struct lm_area *lm_area_entry(unsigned long address, unsigned int step)
{
	return &lm_areas.entries[(hash_long(address >> LM_AREA_BLOCK_SHIFT, lm_areas.bits) + step) &
				 (BIT(lm_areas.bits) - 1)];
}

/* Returns NULL if @address is in no area. */
const struct lm_area *lm_area_of(unsigned long address);

#endif /* LM_PROBE_NAMING_AREA_H */
