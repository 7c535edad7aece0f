/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshot files, which docs/snapshots.md describes. Version 1 must load for ever. */
#ifndef LOCKMON_SNAPSHOT_FILE_H
#define LOCKMON_SNAPSHOT_FILE_H

#include <stdio.h>

#include "model/snapshot.h"

#define SNAPSHOT_FORMAT		"lockmon-snapshot"
#define SNAPSHOT_VERSION	1
#define SNAPSHOT_MAX_BYTES	(1024L * 1024 * 1024)

/* Goes with the dimensions to load: also list the waits in progress. */
#define LOAD_WAITERS BIT(DIM_COUNT)

/* The keys of a row's figures, by enum part. */
extern const char *const finished_keys[PART_COUNT];
extern const char *const unfinished_keys[PART_COUNT];
/* By enum lockmon_detail, enum lockmon_actor_kind and enum lockmon_place. */
extern const char *const detail_words[LOCKMON_DETAIL_TYPE + 1];
extern const char *const actor_words[LOCKMON_ACTOR_READERS + 1];
extern const char *const place_words[LOCKMON_PLACE_PROCESS + 1];

void snapshot_write(FILE *out, const struct snapshot *snapshot);

/* Tells from a file's first bytes, if it can, that it is something else. */
int snapshot_sniff(const char *start, size_t length);
/*
 * Adds a file's content to @snapshot, which is empty or holds other files, and
 * keeps those of @dims that they all have. After a failure, only release it.
 */
int snapshot_read(struct snapshot *snapshot, const char *text, size_t length, uint32_t dims);

#endif
