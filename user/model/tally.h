/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a set of waits. Zero is empty; times are nanoseconds. */
#ifndef LOCKMON_MODEL_TALLY_H
#define LOCKMON_MODEL_TALLY_H

#include "model/stack.h"
#include "uapi/lockmon.h"

/* Sums stop here, so that each fits a JSON reader's integers. */
#define TALLY_MAX ((uint64_t)INT64_MAX)

/* Who waits or holds. Only a task has an @id. @name is interned. */
struct actor {
	const char *name;
	uint32_t id;
	uint32_t kind;		/* enum lockmon_actor_kind */
};

enum part {
	PART_WHOLE,
	PART_SPIN,		/* of a mutex wait */
	PART_SLEEP,
	PART_COUNT
};

/* @counts has an entry for each bit of @mask, lowest bucket first. */
struct histogram {
	uint64_t mask;
	uint64_t *counts;
};

/* The longest wait. @began is since 1970, or 0. @stack may be NULL. */
struct worst {
	uint64_t began;
	struct actor task;
	const struct stack *stack;
};

/**
 * struct tally - see enum lockmon_row_attr for what each figure means
 * @finished: waits that are over
 * @in_progress: waits in progress, with their time so far
 * @carried: how many of those two an earlier interval has counted
 * @hold: holds seen from start to finish
 * @failed: finished waits that did not get the lock
 * @worst: the longest wait, finished or not
 * @histogram: of finished waits. It is empty in a view of one part.
 */
struct tally {
	struct lockmon_times finished[PART_COUNT];
	struct lockmon_times in_progress[PART_COUNT];
	uint64_t carried[PART_COUNT];
	struct lockmon_times hold;
	uint64_t failed;
	struct worst worst;
	struct histogram histogram;
};

/* A number of waits, and their time. */
struct amount {
	uint64_t count;
	uint64_t total;
};

static inline uint64_t capped_sum(uint64_t a, uint64_t b)
{
	return a >= TALLY_MAX || b >= TALLY_MAX - a ? TALLY_MAX : a + b;
}

/* @name is the comm, or "unknown", "readers", "[hardirq]", "[softirq]", "[nmi]". */
struct actor actor_from_protocol(const struct lockmon_actor *actor);

/* @more is only read. @sum owns its histogram until tally_release(). */
void tally_add(struct tally *sum, const struct tally *more);
void tally_release(struct tally *tally);

void amount_sum(struct amount *sum, struct amount more);
/* Neither figure goes below 0. */
struct amount amount_less(struct amount whole, struct amount part);
void amount_add(struct amount *amount, const struct tally *tally);

bool tally_is_empty(const struct tally *tally);
/* Finished and unfinished waits together. */
uint64_t tally_count(const struct tally *tally);
uint64_t tally_total(const struct tally *tally);
uint64_t tally_max(const struct tally *tally);

/* Makes the empty @out of what @tally has in one part of its waits. */
void tally_part(struct tally *out, const struct tally *tally, enum part part);
/*
 * Makes the empty @out of the waits in @tally that took @min_wait or more.
 * Returns false if that took an estimate from the histogram.
 */
bool tally_longer(struct tally *out, const struct tally *tally, uint64_t min_wait);

uint64_t histogram_count(const struct histogram *histogram, unsigned int bucket);
/* Of finished waits. False if the histogram is empty. */
bool tally_percentile(const struct tally *tally, unsigned int percent, uint64_t *ns);

#endif
