/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out about the locks of a scan's waits, and who holds them. Process context; no locks. */
#ifndef LM_SCAN_HOLDER_H
#define LM_SCAN_HOLDER_H

#include "scan/found.h"

/* Has the scan look at a lock even if it finds no wait for it. Returns NULL if memory is short. */
struct lm_scan_lock *lm_scan_add_lock(struct lm_scan *scan, unsigned long address,
				      enum lockmon_type type);
int lm_scan_find_holders(struct lm_scan *scan);

#endif /* LM_SCAN_HOLDER_H */
