/* SPDX-License-Identifier: GPL-2.0 */
/* A snapshot: a capture's rows at one time, with names resolved, and how they were captured. */
#ifndef LOCKMON_MODEL_SNAPSHOT_H
#define LOCKMON_MODEL_SNAPSHOT_H

#include "model/row.h"
#include "model/skipped.h"

/* Where a snapshot comes from. Strings are interned, or NULL if there is none. */
struct origin {
	const char *host;
	const char *kernel;		/* its release */
	const char *capture;		/* its name, or NULL for a temporary capture */
	const char *filters;		/* those of the capture or file: see filter_text() */
	const char *read_filters;	/* those that were applied when it was read */
	const char *unmatched;		/* the items of -S that matched no stack */
	const char *suspended;		/* the volumes that were suspended while tasks waited */
	const char *absent;		/* what a live capture's filters miss: see unmatched_text() */
	uint32_t absent_filters;	/* those filters, as a set of enum followed */
	uint64_t detail_lost;		/* for a live capture, as in LOCKMON_C_DETAIL_LOST */
	uint64_t capture_id;		/* for a merge, the sum of the ids; 0 if unknown */
	uint64_t started;		/* when the period began, in nanoseconds since 1970 */
	uint64_t offset;		/* how long the capture had run by then */
	uint64_t ended;			/* for history, when the period ended; otherwise 0 */
	uint32_t cpus;			/* possible CPUs */
	uint32_t merged;		/* how many files went into it; 0 if it is live */
	uint32_t covered_files;		/* files left out, since others hold their waits */
	bool no_capture;		/* it has only the waiters that a scan found */
	bool mixed_hosts;		/* so task ids cannot be compared */
	bool mixed_kernels;		/* so offsets cannot be compared */
	bool raw_addresses;		/* it may hold kernel addresses, and not just ids */
};

/* Waits that were captured, but that the tool's filters removed. */
struct left_out {
	struct amount rejected;		/* they did not pass */
	struct amount undecided;	/* their rows lack what a filter asked about */
	struct amount truncated;	/* -S matched nothing in a stack that was cut short */
};

/**
 * struct waiter - a wait in progress
 * @key: every dimension that is known, even those that the rows lack. The holder is the one at
 *	the moment of reading.
 * @age: how long it has lasted
 * @found: no capture saw it begin. So @age is a lower bound, and its time is in no row.
 * @object: what the lock belongs to, such as "process 812 (java)"; interned, or NULL
 */
struct waiter {
	struct row_key key;
	uint64_t age;
	bool found;
	const char *object;
};

/**
 * struct stall - see struct lockmon_stall. Times are in nanoseconds.
 * @capture_id: with @id, tells it from any other stall
 * @id: the module's
 * @updated: of two copies of one stall, the later has the higher value
 * @began: since 1970
 * @duration: so far, if it is @ongoing
 * @total: the time in all its waits
 * @waiters: how many waits there were
 * @ongoing: it had not ended when it was last read
 * @deadlock: the chain of holders ends in a cycle
 * @is_news: since the last read, it has begun, got a culprit, grown long, or ended as a long one
 * @longest: its longest wait. The holder in that key had the lock for most of the stall.
 * @culprit: the holder in this key is the culprit, if it is a task. The rest is the culprit's own
 *	wait, whose type is LOCKMON_TYPE_UNKNOWN if it had none.
 */
struct stall {
	uint64_t capture_id;
	uint64_t id;
	uint64_t updated;
	uint64_t began;
	uint64_t duration;
	uint64_t total;
	uint64_t waiters;
	bool ongoing;
	bool deadlock;
	bool is_news;
	struct waiter longest;
	struct waiter culprit;
};

/**
 * struct stalls - a snapshot's; stall.h has the functions
 * @items: oldest first
 * @count: how many
 * @begun: how many stalls began in the period, whether or not they are listed or pass the filters
 * @dropped: how many of those there was no room to list
 */
struct stalls {
	struct stall *items;
	size_t count;
	uint64_t begun;
	uint64_t dropped;
};

/**
 * struct snapshot - a zeroed one is empty. It owns @table, @waiters and @stalls.
 * @origin: where it comes from
 * @duration: the length of its period; for merged files, the sum of theirs
 * @dims: the dimensions of its rows. Set it before adding any. DIM_TYPE is always kept.
 * @uncovered: the lock types that were wanted, but that the kernel could not report
 * @excluded: the types that a filter left out
 * @by_kprobe: the types that were counted by kprobes
 * @by_scheduler: the lock types whose waits were counted only if they slept
 * @sampled: the types whose spinning was also sampled
 * @mutex_part: the part of each mutex wait that the rows hold
 * @lost: waits that could not be counted at all
 * @left_out: waits that filters took out
 * @skipped: what a newer module or file held that this release does not know
 * @estimated: a minimum wait was applied to histograms, not to single waits
 * @for_counters: its sums must never fall, so a filter drops any lock that it is unsure of
 * @has_caches: rows give the slab cache of each lock that is named by its class
 * @has_waiters: the waits in progress were listed, even if there were none
 * @has_stalls: the same, for @stalls
 * @table: the rows. Their stacks are raw: they start in locking code.
 * @waiters: @waiter_count waits in progress, and then @other_waiter_count more that
 *	did not pass the filters. Those are kept only so that chains can be followed.
 * @stalls: those that were going on at any time in the period
 */
struct snapshot {
	struct origin origin;
	uint64_t duration;
	uint32_t dims;
	uint32_t uncovered;
	uint32_t excluded;
	uint32_t by_kprobe;
	uint32_t by_scheduler;
	uint32_t sampled;
	enum part mutex_part;
	uint64_t lost[LOCKMON_LOST_COUNT];
	struct left_out left_out;
	struct skipped skipped;
	bool estimated;
	bool for_counters;
	bool has_caches;
	bool has_waiters;
	bool has_stalls;
	struct row_table table;
	struct waiter *waiters;
	size_t waiter_count;
	size_t other_waiter_count;
	struct stalls stalls;
};

/*
 * Adds a copy of @row to the row with the same key. It first normalises the key: dimensions
 * outside snapshot->dims are dropped, those lost at key.detail become "other", and NULL
 * becomes "unknown" or the empty stack. It sets ->types and ->tally.worst.stack from the
 * key.
 */
void snapshot_add(struct snapshot *snapshot, const struct row *row);
/* Whether a row with @key would be added to one that is there. */
bool snapshot_has(const struct snapshot *snapshot, const struct row_key *key);
/* Adds a copy of @waiter. Call it only before any filter has been applied. */
void snapshot_add_waiter(struct snapshot *snapshot, const struct waiter *waiter);
/* Adds a copy of @stall. Call stalls_tidy() after the last. */
void snapshot_add_stall(struct snapshot *snapshot, const struct stall *stall);
/* Adds a wait in progress to the rows for each waiter that no capture saw begin. */
void snapshot_add_found(struct snapshot *snapshot);
/*
 * Merges one more file's heading into @snapshot, which is empty or holds other files. @file
 * has no rows: add those next. Only the dimensions that every file has are kept.
 */
void snapshot_merge_heading(struct snapshot *snapshot, const struct snapshot *file);
/* Leaves it empty. */
void snapshot_release(struct snapshot *snapshot);

/* Fails unless the snapshot has all of @dims. The error says how to capture them. */
int snapshot_require(const struct snapshot *snapshot, uint32_t dims);

/* The types of which the snapshot has every wait. */
uint32_t snapshot_types(const struct snapshot *snapshot);
uint64_t snapshot_lost(const struct snapshot *snapshot);
/* "waiters", "nested", "missed" or "overflow". */
const char *loss_name(enum lockmon_loss reason);
/* The same as a clause, such as "too many tasks were waiting". */
const char *loss_cause(enum lockmon_loss reason);

#endif
