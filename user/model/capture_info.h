/* SPDX-License-Identifier: GPL-2.0 */
/* What the module says about one of its captures. */
#ifndef LOCKMON_MODEL_CAPTURE_INFO_H
#define LOCKMON_MODEL_CAPTURE_INFO_H

#include "model/skipped.h"

/* The filters that name something which may be gone. */
enum followed { FOLLOWED_CGROUP, FOLLOWED_LOCK, FOLLOWED_TASK, FOLLOWED_COUNT };

#define UNMATCHED_NAME_SIZE 512

/* Which filters can match nothing at present, and the sanitized name that each is missing. */
struct unmatched {
	uint32_t filters;
	char names[FOLLOWED_COUNT][UNMATCHED_NAME_SIZE];
};

/* See enum lockmon_capture_attr. Dimensions and types that this release lacks are removed. */
struct capture_info {
	uint64_t id;
	uint64_t started;
	uint64_t now;
	uint64_t lost[LOCKMON_LOST_COUNT];
	uint64_t min_wait;
	uint64_t memory;
	uint64_t stalls;
	uint64_t detail_lost;
	uint32_t dims;		/* a set of enum dim */
	uint32_t depth;
	uint32_t rows;
	uint32_t max_rows;
	uint32_t covered;
	uint32_t by_kprobe;
	uint32_t by_scheduler;
	uint32_t sampled;
	uint32_t unverified;
	bool testing;
	uint32_t features;
	uint32_t owner_pid;
	struct unmatched unmatched;
	struct skipped skipped;	/* what was skipped anywhere in the same read */
};

/* "cgroup", "lock" or "task". */
const char *followed_name(enum followed filter);

/* Says why filters match nothing, as a clause that the caller frees; or returns NULL. */
char *unmatched_text(const struct unmatched *unmatched);

/* Says where the waits for locks come from, such as "tracepoints". The caller frees it. */
char *capture_sources_text(const struct capture_info *info);

#endif
