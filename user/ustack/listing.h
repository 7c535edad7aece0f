/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One reading of /proc/PID/maps. That takes the process's mmap_lock, and may
 * wait as long as the contention being measured, so each has its own thread.
 */
#ifndef LOCKMON_USTACK_LISTING_H
#define LOCKMON_USTACK_LISTING_H

#include <stdatomic.h>

#include "ustack/mapping.h"

struct listing {
	struct owner owner;
	uint64_t began;
	atomic_ullong ended;		/* 0 until then */
	struct mapping *mappings;	/* the caller's once ended; NULL if unreadable */
	atomic_uint references;
};

/* Returns NULL if too many are under way. */
struct listing *listing_start(const struct owner *owner);
/* May be called before it has ended. */
void listing_put(struct listing *listing);

#endif
