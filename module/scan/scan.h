/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the tasks that are waiting now, their locks and the holders, by looking at every task.
 * It needs no capture, creates no thread and waits for no lock, so it works on a stuck host.
 *
 * Process context. The caller owns the scan. Tasks keep running meanwhile, and a sleeper is
 * reported only if it slept from before it was first seen until all the holders had been read.
 * So the waits all held at one moment, and a cycle among them is a deadlock.
 */
#ifndef LM_SCAN_SCAN_H
#define LM_SCAN_SCAN_H

#include "scan/found.h"

#define LM_SCAN_KEY_WORDS \
	((sizeof(struct lm_key) + LOCKMON_SCAN_DEPTH * sizeof(struct lm_frame) + \
	  sizeof(struct lm_key_extra)) / sizeof(u64))

/*
 * Returns a scan with every sleeper that it found, or NULL if memory is short. Most of its cost
 * is in looking at those that sleep @interruptibly, few of which are in a wait.
 */
struct lm_scan *lm_scan_begin(bool interruptibly);
/* Adds what a capture knows of a wait: @copy is a copy of @slot, which must outlive the scan. */
int lm_scan_add(struct lm_scan *scan, const struct lm_waiter *slot, const struct lm_waiter *copy);
/* Finds the locks and their holders, and then drops the waits that are over. */
int lm_scan_finish(struct lm_scan *scan);
/*
 * Writes the key of @wait, with the holder of the lock @held. Either may be NULL. @key needs
 * LM_SCAN_KEY_WORDS.
 */
void lm_scan_write_key(struct lm_key *key, const struct lm_scan_wait *wait,
		       const struct lm_scan_lock *held);
/* This accepts NULL. */
void lm_scan_free(struct lm_scan *scan);

#endif /* LM_SCAN_SCAN_H */
