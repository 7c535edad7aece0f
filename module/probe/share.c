// SPDX-License-Identifier: GPL-2.0
#include "probe/share.h"

static const struct lm_holder nobody;
static const struct lm_activity nothing;

static __always_inline bool has_profiles(const struct lm_holders *holders)
{
	return holders->form.dims & LM_PROFILE_DIMS;
}

/* Copies @entry, and returns whether it had @position throughout. */
static __always_inline bool copy_entry(const struct lm_holders *holders, struct lm_handover *copy,
				       const struct lm_handover *entry, u32 position)
{
	/* Pairs with publish() in holder.c. */
	if (smp_load_acquire(&entry->position) != position)
		return false;
	memcpy((u8 *)copy, (const u8 *)entry, offsetof(struct lm_handover, profile));
	copy->profile.count = 0;
	if (has_profiles(holders) && READ_ONCE(entry->profile.count))
		copy->profile = entry->profile;
	/* Pairs with start_entry() there: a writer shows itself before it changes anything. */
	smp_rmb();
	return READ_ONCE(entry->position) == position && copy->profile.count <= LM_PROFILE_PARTS;
}

static struct lm_share *find_share(const struct lm_holders *holders, struct lm_split *split,
				   const struct lm_holder *holder,
				   const struct lm_activity *activity)
{
	struct lm_share *share;

	for (share = split->shares; share < split->shares + split->count; share++)
		if (share->holder.actor.id == holder->actor.id &&
		    share->holder.actor.kind == holder->actor.kind &&
		    (holder->actor.id || !memcmp(&share->holder, holder, sizeof(*holder))) &&
		    (!has_profiles(holders) || lm_activity_equal(&share->activity, activity)))
			return share;
	return NULL;
}

static __always_inline struct lm_share *init_share(const struct lm_holders *holders,
						   struct lm_share *share,
						   const struct lm_holder *holder,
						   const struct lm_activity *activity)
{
	share->time = 0;
	share->spin = 0;
	share->hold = 0;
	share->holder = *holder;
	if (has_profiles(holders))
		share->activity = *activity;
	return share;
}

/* When shares run out, the smallest go to the unknown holder, for which the last is kept. */
static noinline struct lm_share *make_room(const struct lm_holders *holders, struct lm_split *split,
					   const struct lm_holder *holder,
					   const struct lm_activity *activity, u64 time)
{
	struct lm_share *unknown = find_share(holders, split, &nobody, &nothing);
	struct lm_share *share, *least = NULL;

	if (!unknown)
		unknown = init_share(holders, &split->shares[split->count++], &nobody, &nothing);
	for (share = split->shares; share < split->shares + split->count; share++)
		if (share != unknown && share->time < (least ? least->time : time))
			least = share;
	if (!least || holder == &nobody)
		return unknown;
	unknown->time += least->time;
	unknown->spin += least->spin;
	return init_share(holders, least, holder, activity);
}

static struct lm_share *give_time(const struct lm_holders *holders, struct lm_split *split,
				  const struct lm_holder *holder,
				  const struct lm_activity *activity, u64 time)
{
	struct lm_share *share = find_share(holders, split, holder, activity);
	u64 sleep = min(time, split->sleep_left);

	if (!share && split->count < LM_MAX_SHARES - 1)
		share = init_share(holders, &split->shares[split->count++], holder, activity);
	else if (!share)
		share = make_room(holders, split, holder, activity, time);
	share->time += time;
	share->spin += time - sleep;
	split->sleep_left -= sleep;
	return share;
}

/* Gives @time to @entry's holder, divided by its profile. Returns one of those shares. */
static struct lm_share *give(const struct lm_holders *holders, struct lm_split *split,
			     const struct lm_handover *entry, u64 time)
{
	const struct lm_profile *profile = &entry->profile;
	struct lm_share *share = NULL;
	u64 weight = 0, part;
	unsigned int i;

	if (!profile->count)
		return give_time(holders, split, &entry->holder, &nothing, time);
	for (i = 0; i < profile->count; i++)
		weight += profile->parts[i].weight;
	for (i = 0; i < profile->count; i++) {
		struct lm_activity activity = profile->parts[i].activity;

		if (!(holders->form.dims & LOCKMON_DIM_HOLDER_STACK))
			activity = (struct lm_activity){ .state = activity.state };
		else if (!(holders->form.dims & LOCKMON_DIM_HOLDER_STATE))
			activity.state = LOCKMON_STATE_UNKNOWN;
		part = weight == profile->parts[i].weight ? time :
		       div64_u64(time, weight) * profile->parts[i].weight;
		weight -= profile->parts[i].weight;
		time -= part;
		if (part)
			share = give_time(holders, split, &entry->holder, &activity, part);
	}
	return share;
}

/* Gives @entry's holder the time from @since until the part that is already divided. */
static struct lm_share *give_since(const struct lm_holders *holders, struct lm_split *split,
				   struct lm_handover *entry, u64 since)
{
	u64 until = split->left;

	if (since >= until)
		return NULL;
	/* A holder that woke nobody has left no profile, but may still have its timeline. */
	if (has_profiles(holders) && entry->task && until - since >= LM_LONG_HOLD_NS &&
	    (!entry->profile.count || entry->lock & 1)) {
		struct lm_profile profile = {};

		lm_timeline_profile(&profile, entry->task, since, until);
		if (profile.count)
			entry->profile = profile;
	}
	split->left = since;
	return give(holders, split, entry, until - since);
}

/* The ring has lost the start of the wait, so only the long holds in it are still known. */
static noinline void give_to_long_holds(const struct lm_holders *holders, struct lm_split *split,
					unsigned long lock)
{
	u64 began = split->waiter->began, unknown = split->left - began, from, to;
	struct lm_handover *hold = split->copies;
	const struct lm_handover *kept;
	unsigned int i;

	for (i = 0; i < LM_LONG_HOLDS && unknown; i++) {
		kept = lm_holders_entry(holders, lm_holders_ring(lock), LM_RING_ENTRIES + i);
		if (!copy_entry(holders, hold, kept, READ_ONCE(kept->position) & ~1U) ||
		    hold->lock != lock)
			continue;
		from = max(hold->since, began);
		to = min(hold->time, split->left);
		if (from >= to)
			continue;
		give(holders, split, hold, min(to - from, unknown));
		unknown -= min(to - from, unknown);
	}
	split->left = began + unknown;
}

/*
 * Returns the entry of whoever held the lock between @entry and the @later one, which is NULL
 * at the end of the wait.
 */
static struct lm_handover *holder_between(struct lm_handover *entry, struct lm_handover *later,
					  u64 length)
{
	/* A release shows who held the lock until then, even if nobody saw it taken. */
	if (later && later->kind == LM_HANDOVER_RELEASED)
		return later;
	if (entry->kind != LM_HANDOVER_RELEASED || length < LM_LONG_HOLD_NS)
		return entry;
	/* The lock was free, and its next holder was slow to get a CPU. */
	if (later && later->kind == LM_HANDOVER_ACQUIRED && later->task) {
		later->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
		return later;
	}
	return entry;
}

/* Works backwards from the end of the wait. */
static void walk_ring(const struct lm_holders *holders, struct lm_split *split)
{
	const struct lm_waiter *waiter = split->waiter;
	unsigned long lock = lm_holders_identity(waiter, split->slot);
	unsigned int ring = lm_holders_ring(lock);
	u32 position = atomic_read(&holders->rings[ring].last);
	unsigned int count = LM_RING_ENTRIES;
	/* If the wait got the lock, it saw the previous hold end, and may know its length. */
	bool last_hold = waiter->ended && !(waiter->flags & LM_WAITER_FAILED);
	struct lm_handover *entry = split->copies, *later = NULL;

	if (split->present) {
		later = &split->copies[1];
		*later = *split->present;
	}
	for (; count && split->left > waiter->began; count--, position--) {
		const struct lm_handover *kept = lm_holders_entry(holders, ring,
								  position % LM_RING_ENTRIES);
		u64 until = split->left, since;
		struct lm_share *share;

		/* Only a waiter can have got a spinlock after an entry that left some. */
		if (READ_ONCE(kept->time) < waiter->began &&
		    (READ_ONCE(kept->lock) != lock || !READ_ONCE(kept->leaves_waiters)))
			break;
		/* Skip entries from after the wait, which include the waiter's own acquisition. */
		if (READ_ONCE(kept->lock) != lock || READ_ONCE(kept->time) >= split->until ||
		    !copy_entry(holders, entry, kept, position) || entry->lock != lock)
			continue;
		since = clamp(entry->time, waiter->began, until);
		share = give_since(holders, split, holder_between(entry, later, until - since), since);
		if (entry->kind == LM_HANDOVER_RELEASED) {
			last_hold &= !later;
		} else {
			if (last_hold && share && entry->kind == LM_HANDOVER_ACQUIRED && entry->task &&
			    since == entry->time && (!later || later->task == entry->task))
				share->hold = until - since;
			last_hold = false;
		}
		later = entry;
		entry = &split->copies[entry == split->copies];
	}
	if (!count) {
		if (later && later->since)
			give_since(holders, split, later, max(later->since, waiter->began));
		give_to_long_holds(holders, split, lock);
	} else if (later && later->kind != LM_HANDOVER_ACQUIRED) {
		give_since(holders, split, later, waiter->began);
	}
}

void lm_holders_split(const struct lm_holders *holders, struct lm_split *split)
{
	u64 began = split->waiter->began;

	split->count = 0;
	split->left = split->until;
	split->sleep_left = split->until - began - split->spun;
	walk_ring(holders, split);
	if (!split->count || split->left > began)
		give_time(holders, split, &nobody, &nothing, split->left - began);
}
