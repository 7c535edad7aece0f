/* SPDX-License-Identifier: GPL-2.0 */
/* A tally holds the statistics of a set of waits. A zeroed one is empty. Times are in ns. */
#ifndef LOCKMON_MODEL_TALLY_H
#define LOCKMON_MODEL_TALLY_H

#include "model/stack.h"
#include "uapi/lockmon.h"

/* Sums saturate at this value, so that they fit the signed integers of JSON parsers. */
#define TALLY_MAX ((uint64_t)INT64_MAX)

/*
 * A waiter or holder: a task, an interrupt or "readers". Only a task has an @id. A holder is
 * @probable if it was inferred, because the lock does not name it.
 */
struct actor {
	const char *name;	/* interned */
	uint32_t id;
	uint16_t kind;		/* enum lockmon_actor_kind */
	uint16_t probable;
};

/* A mutex wait is also measured in two parts: the time spent spinning, and the time asleep. */
enum part {
	PART_WHOLE,
	PART_SPIN,
	PART_SLEEP,
	PART_COUNT
};

/* A sparse histogram. @mask has a bit for each used bucket, and @counts has those, lowest first. */
struct histogram {
	uint64_t mask;
	uint64_t *counts;
};

/* The longest wait. @began is in nanoseconds since 1970, or 0 if unknown. @stack may be NULL. */
struct worst {
	uint64_t began;
	struct actor task;
	const struct stack *stack;
};

/**
 * struct tally - see enum lockmon_row_attr for what each figure means
 * @finished: waits that are over
 * @in_progress: waits in progress, with their time so far
 * @carried: how many of those waits an earlier interval has already counted
 * @sampled: time spent spinning, as sampled. It is in the total, but belongs to no wait.
 * @hold: holds seen from start to finish
 * @failed: finished waits that did not get the lock
 * @worst: the longest wait, finished or not
 * @histogram: the lengths of finished waits. It is empty with -Y mutex:spin or mutex:sleep.
 */
struct tally {
	struct lockmon_times finished[PART_COUNT];
	struct lockmon_times in_progress[PART_COUNT];
	uint64_t carried[PART_COUNT];
	__u64 sampled;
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

/* Adds @more to @sum. @sum owns its histogram, which tally_release() frees. */
void tally_add(struct tally *sum, const struct tally *more);
void tally_release(struct tally *tally);

void amount_sum(struct amount *sum, struct amount more);
/* Subtracts @part from @whole, stopping at 0. */
struct amount amount_minus(struct amount whole, struct amount part);
void amount_add(struct amount *amount, const struct tally *tally);

bool tally_is_empty(const struct tally *tally);
/* These include both finished waits and waits in progress. */
uint64_t tally_count(const struct tally *tally);
uint64_t tally_max(const struct tally *tally);
uint64_t tally_timed(const struct tally *tally);
/* That time, and the sampled time too. */
uint64_t tally_total(const struct tally *tally);

/* Fills the empty @out with just the spinning or the sleeping @part of @tally. */
void tally_part(struct tally *out, const struct tally *tally, enum part part);
/*
 * Fills the empty @out with the waits in @tally that took @min_wait or more. Returns false
 * if the result is an estimate from the histogram.
 */
bool tally_longer(struct tally *out, const struct tally *tally, uint64_t min_wait);

uint64_t histogram_count(const struct histogram *histogram, unsigned int bucket);
/* A percentile of the finished waits. Returns false if the histogram cannot give one. */
bool tally_percentile(const struct tally *tally, unsigned int percent, uint64_t *ns);

#endif
