/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's rows at one moment, with names resolved. */
#ifndef LOCKMON_MODEL_SNAPSHOT_H
#define LOCKMON_MODEL_SNAPSHOT_H

#include "model/row.h"
#include "model/skipped.h"

/* Where a snapshot comes from. Strings are interned, or NULL if there is none. */
struct origin {
	const char *host;
	const char *kernel;	/* its release */
	const char *capture;	/* its name */
	const char *filters;	/* what it was limited to: see filter_text() */
	uint64_t started;	/* nanoseconds since 1970 */
	uint32_t cpus;		/* possible CPUs */
	uint32_t merged;	/* how many files went into it; 0 if live */
	bool mixed_hosts;	/* so task ids do not compare */
	bool mixed_kernels;	/* so offsets do not compare */
	bool raw_addresses;	/* rather than ids */
};

/*
 * A wait in progress. Its time is in the rows too. Whatever the snapshot keeps,
 * @key has every dimension that is known; the holder's is where it is now.
 */
struct waiter {
	struct row_key key;
	uint64_t age;
	const char *holder_state;	/* interned, or NULL */
};

/**
 * struct snapshot - zero is empty
 * @origin: where it comes from
 * @duration: for merged files, the sum of theirs
 * @dims: what tells its rows apart. Set it before adding any. DIM_TYPE is
 *	always kept, and DIM_STACK gives DIM_CALLER.
 * @uncovered: the types that were wanted, but that the host could not show
 * @by_kprobe: the types that were counted by kprobes
 * @lost: waits that could not be counted at all
 * @undecided: waits left out because they gave up what a filter asked about
 * @estimated: a minimum wait was applied to histograms, not to waits
 * @skipped: what a newer module or file held that this release does not know
 * @applied: the request's filters (FILTER_*) that the source has dealt with
 * @checked: those whose names it has found to exist, but has left to the view
 * @table: the rows. Stacks are raw: they start in locking code.
 * @waiters: with @waiter_count; only listed if @has_waiters
 */
struct snapshot {
	struct origin origin;
	uint64_t duration;
	uint32_t dims;
	uint32_t uncovered;
	uint32_t by_kprobe;
	uint64_t lost[LOCKMON_LOST_COUNT];
	struct amount undecided;
	bool estimated;
	struct skipped skipped;
	uint32_t applied;
	uint32_t checked;
	struct row_table table;
	struct waiter *waiters;
	size_t waiter_count;
	bool has_waiters;
};

/*
 * Adds @row, which is only read, to the one with the same key. In that key,
 * dimensions outside snapshot->dims are dropped, those that key.detail has given
 * up become "other", and NULL becomes "unknown" or the empty stack. Sets
 * types and worst.stack from the key.
 */
void snapshot_add(struct snapshot *snapshot, const struct row *row);
/* Whether a row with @key would be added to one that is there. */
bool snapshot_has(const struct snapshot *snapshot, const struct row_key *key);
void snapshot_add_waiter(struct snapshot *snapshot, const struct waiter *waiter);
/*
 * Readies @snapshot, which is empty or holds files, for the rows of one more:
 * @file, which has none yet. Only dimensions that all of them have are kept.
 */
void snapshot_merge_heading(struct snapshot *snapshot, const struct snapshot *file);
/* Leaves it empty. */
void snapshot_release(struct snapshot *snapshot);

/* Fails, saying how to get them, unless the snapshot keeps all of @dims. */
int snapshot_require(const struct snapshot *snapshot, uint32_t dims);

uint64_t snapshot_lost(const struct snapshot *snapshot);
/* "waiters", "nested", "missed" */
const char *loss_name(enum lockmon_loss reason);

#endif
