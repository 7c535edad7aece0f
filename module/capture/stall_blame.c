// SPDX-License-Identifier: GPL-2.0
#include "capture/in_progress.h"
#include "capture/stall_blame.h"
#include "scan/holder.h"
#include "util/locktype.h"

#define MAX_CHAIN		32
#define LONGEST_PAUSE_NS	(10 * NSEC_PER_SEC)

static unsigned long lock_of(const struct lm_stall *stall)
{
	return lm_key_extra(lm_stall_key(stall))->address;
}

static bool needs_scans(const struct lm_stall *stall)
{
	return stall->info.flags & LOCKMON_STALL_ONGOING && lock_of(stall) &&
	       !lm_type_spins(lm_stall_key(stall)->type);
}

u64 lm_stall_blame_due(struct lm_stall_log *log)
{
	struct lm_stall *stall;
	u64 due = U64_MAX, age;

	lm_for_each_stall(stall, log) {
		age = stall->inspected - min(stall->inspected, stall->info.began);
		if (needs_scans(stall))
			due = min(due, stall->inspected + min_t(u64, age / 2, LONGEST_PAUSE_NS));
	}
	return due;
}

struct lm_scan *lm_stall_blame_scan(struct lm_stall_log *log)
{
	struct lm_scan *scan = lm_scan_begin(false);
	int err = scan ? lm_in_progress_add_to_scan(scan, log->state) : -ENOMEM;
	struct lm_stall *stall;

	/* Spinning that is only sampled is not among those waits. */
	lm_for_each_stall(stall, log)
		if (!err && needs_scans(stall) &&
		    !lm_scan_add_lock(scan, lock_of(stall), lm_stall_key(stall)->type))
			err = -ENOMEM;
	if (!err && !lm_scan_finish(scan))
		return scan;
	lm_scan_free(scan);
	return NULL;
}

/* A vote for a majority, in one pass. Returns true if the newcomer takes the lead. */
static bool vote(u64 *lead, bool same, u64 weight)
{
	bool wins = !same && weight >= *lead;

	*lead = same ? *lead + weight : wins ? weight - *lead : *lead - weight;
	return wins;
}

/* Describes the holder of @held in the log's spare key. Returns the lock that it waits for. */
static const struct lm_scan_lock *describe(struct lm_stall_log *log, struct lm_scan *scan,
					   const struct lm_scan_lock *held)
{
	const struct lm_scan_wait *wait = scan ? lm_scan_wait_of(scan, held->holder_id) : NULL;

	lm_scan_write_key(log->raw_key, wait, held);
	if (!lm_resolve(&log->resolver, log->spare_key, log->raw_key)) {
		lm_scan_write_key(log->raw_key, NULL, held);
		lm_resolve(&log->resolver, log->spare_key, log->raw_key);
	}
	return wait ? wait->lock : NULL;
}

static void take_spare(struct lm_stall_log *log, struct lm_stall_party *party,
		       const struct lm_scan_lock *wanted)
{
	swap(party->key, log->spare_key);
	party->object = wanted ? wanted->object : (struct lm_lock_object){};
}

static void set_culprit(struct lm_stall_log *log, struct lm_stall *stall, struct lm_scan *scan,
			const struct lm_scan_lock *held)
{
	const struct lm_scan_lock *chain[MAX_CHAIN];
	const struct lm_scan_wait *wait;
	unsigned int length = 0, i;
	bool probable = false;

	stall->info.flags &= ~LOCKMON_STALL_DEADLOCK;
	for (;; held = wait->lock) {
		probable |= held->holder.actor.kind == LOCKMON_ACTOR_PROBABLE_TASK;
		chain[length++] = held;
		wait = scan ? lm_scan_wait_of(scan, held->holder_id) : NULL;
		if (!wait || !wait->lock || !wait->lock->holder_id || length == MAX_CHAIN)
			break;
		for (i = 0; i < length && chain[i] != wait->lock; i++)
			;
		if (i < length) {
			stall->info.flags |= LOCKMON_STALL_DEADLOCK;
			break;
		}
	}
	take_spare(log, &stall->culprit, describe(log, scan, held));
	if (probable)
		lm_key_extra(&stall->culprit.key->labels)->holder.actor.kind =
			LOCKMON_ACTOR_PROBABLE_TASK;
}

/* The holder of @held was seen, and stands for @weight of the stall. */
static void add_sighting(struct lm_stall_log *log, struct lm_stall *stall, struct lm_scan *scan,
			 const struct lm_scan_lock *held, u64 weight, u64 now)
{
	const struct lm_scan_lock *wanted = describe(log, scan, held);
	const struct lm_key *before = &stall->holder.key->labels;
	bool same = stall->has_holder && lm_key_extra(before)->holder.actor.id == held->holder_id;
	bool same_stack = same && lm_key_equal(before, &log->spare_key->labels);

	if (vote(&stall->holder_lead, same, weight))
		stall->stack_lead = weight;
	else if (!same || (!held->activity.depth && lm_key_extra(before)->holder_depth) ||
		 (!vote(&stall->stack_lead, same_stack, weight) && !same_stack &&
		  lm_key_extra(before)->holder_depth))
		return;
	/* Even if the holder is where it was, the rest of the chain may have changed. */
	take_spare(log, &stall->holder, wanted);
	set_culprit(log, stall, scan, held);
	log->has_news |= !stall->has_holder;
	stall->has_holder = true;
	stall->info.updated = now;
}

void lm_stall_blame(struct lm_stall_log *log, struct lm_scan *scan, u64 now)
{
	const struct lm_scan_lock *lock;
	struct lm_stall *stall;
	u64 since;

	lm_for_each_stall(stall, log) {
		if (!needs_scans(stall))
			continue;
		lock = scan ? lm_scan_lock_at(scan, lock_of(stall)) : NULL;
		/* A stall that has only just passed the threshold is left for the next scan. */
		if (scan && !lock)
			continue;
		since = stall->inspected ?: stall->info.began;
		stall->inspected = now;
		if (lock && (lock->object.frozen[0] || lock->object.process.kind))
			stall->object = lock->object;
		if (lock && lock->holder_id)
			add_sighting(log, stall, scan, lock, now - since, now);
	}
}

void lm_stall_blame_suspects(struct lm_stall_log *log, u64 now)
{
	struct lm_sighting seen;
	struct lm_stall *stall;
	u64 since;

	lm_for_each_stall(stall, log) {
		since = stall->inspected ?: stall->info.began;
		if (!lm_type_spins(lm_stall_key(stall)->type) || stall->info.updated != now ||
		    !lm_suspect_sighting(&log->state->suspects, lock_of(stall), &seen) ||
		    seen.at <= since || seen.at > stall->info.until + 2 * TICK_NSEC)
			continue;
		stall->inspected = seen.at;
		seen.holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
		add_sighting(log, stall, NULL, &(struct lm_scan_lock){
			.holder_id = seen.holder.actor.id, .holder = seen.holder,
			.activity = seen.activity,
		}, seen.at - since, now);
	}
}
