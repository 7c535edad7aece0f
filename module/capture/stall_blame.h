/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds who holds the locks of ongoing stalls, and follows the chains of holders to the culprits.
 * A stall is looked at again and again, and keeps the holder and the stack that were seen for
 * longest. Process context, with the watchdog's mutex held.
 */
#ifndef LM_CAPTURE_STALL_BLAME_H
#define LM_CAPTURE_STALL_BLAME_H

#include "capture/stall_log.h"

/* Returns when the next stall needs a scan, or U64_MAX. */
u64 lm_stall_blame_due(struct lm_stall_log *log);
/* Makes that scan. Returns NULL if memory is short. */
struct lm_scan *lm_stall_blame_scan(struct lm_stall_log *log);
/*
 * Gives the results of @scan, which may be NULL, to the stalls that are still ongoing. Check the
 * waits again first: a lock's owner after its stall has ended is not to blame.
 */
void lm_stall_blame(struct lm_stall_log *log, struct lm_scan *scan, u64 now);
/* Takes the suspects for spinning locks, which only the tick can find. */
void lm_stall_blame_suspects(struct lm_stall_log *log, u64 now);

#endif /* LM_CAPTURE_STALL_BLAME_H */
