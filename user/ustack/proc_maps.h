/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads /proc/PID/maps once, in the background. The read takes the process's
 * mmap_lock, so it can block for as long as the contention being measured. Each scan
 * therefore runs on its own thread.
 *
 * That thread and the caller each hold a reference. The caller may use @mappings only
 * once @ended is non-zero.
 */
#ifndef LOCKMON_USTACK_PROC_MAPS_H
#define LOCKMON_USTACK_PROC_MAPS_H

#include <stdatomic.h>

#include "ustack/mapping.h"

struct maps_scan {
	struct task_ids task;
	uint64_t began;
	atomic_ullong ended;		/* 0 while the scan is running */
	struct mapping *mappings;	/* the caller may take it; NULL if unreadable */
	atomic_uint references;
};

/* Returns NULL if too many scans are already running. */
struct maps_scan *maps_scan_start(const struct task_ids *task);
/* Drops the caller's reference. The scan need not have ended. */
void maps_scan_put(struct maps_scan *scan);

#endif
