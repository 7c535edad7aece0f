/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Snapshot files, which docs/snapshots.md describes. Every future release must read version
 * 1. Readers skip what they do not know, so raise the version only for a change that would
 * make an older reader misread a file.
 */
#ifndef LOCKMON_SNAPSHOT_FILE_H
#define LOCKMON_SNAPSHOT_FILE_H

#include <stdio.h>

#include "model/snapshot.h"
#include "snapshot/json_split.h"

#define SNAPSHOT_FORMAT		"lockmon-snapshot"
#define SNAPSHOT_VERSION	1
#define SNAPSHOT_MAX_BYTES	(1024L * 1024 * 1024)

/* The keys of a row's figures, by enum part. */
extern const char *const finished_keys[PART_COUNT];
extern const char *const in_progress_keys[PART_COUNT];
/* The words for a snapshot's mutex_part. */
extern const char *const part_words[PART_COUNT];
/* By enum lockmon_detail, enum lockmon_actor_kind and enum lockmon_place. */
extern const char *const detail_words[LOCKMON_DETAIL_TYPE + 1];
extern const char *const actor_words[LOCKMON_ACTOR_READERS + 1];
extern const char *const place_words[LOCKMON_PLACE_PROCESS + 1];

/*
 * Writes kernel addresses only if origin.raw_addresses is set. Otherwise frames get none, and a
 * lock that has one gets a random id in its place.
 */
void snapshot_write(FILE *out, const struct snapshot *snapshot);

/* Fails, with a helpful error, if a file's first bytes show that it is not a snapshot. */
int snapshot_sniff(const char *start, size_t length);

/* The lists in a file. */
#define SNAPSHOT_ROWS		0x1
#define SNAPSHOT_WAITERS	0x2
#define SNAPSHOT_STALLS		0x4
#define SNAPSHOT_ALL		0x7

/* A file that is being read. It points into the file's text, and holds nothing to release. */
struct snapshot_file {
	struct snapshot heading;	/* all but the lists */
	uint32_t lists;			/* those that are wanted */
	struct json_members document;
};

/*
 * Checks the text and reads its heading. Only those of its dimensions that are in @dims
 * will be kept, and only the @lists among SNAPSHOT_ALL. Returns 0, or -1 with an error.
 */
int snapshot_file_open(struct snapshot_file *file, const char *text, size_t length, uint32_t dims,
		       uint32_t lists);
/*
 * Adds the file's content to @snapshot, which is empty or holds other files. Returns 0, or
 * -1 with an error, after which @snapshot may have part of the file. Call stalls_tidy()
 * after the last file.
 */
int snapshot_file_add(struct snapshot_file *file, struct snapshot *snapshot);

#endif
