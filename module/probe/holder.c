// SPDX-License-Identifier: GPL-2.0
#include "probe/clock.h"
#include "probe/holder.h"
#include "probe/owner.h"
#include "probe/stack.h"
#include "util/locktype.h"

#define RING_WAYS	8
#define CLAIM_TRIES	16

/* A ring's claim holds the low bits of the lock's address, above a count of its waiters. */
#define WAITER_BITS	18
#define WAITER_MASK	GENMASK_ULL(WAITER_BITS - 1, 0)

static struct lm_handover *entry_at(const struct lm_holders *holders, unsigned int ring,
				    u32 position)
{
	unsigned int index = ring * LM_RING_ENTRIES + position % LM_RING_ENTRIES;

	return (struct lm_handover *)(holders->entries + index * holders->entry_size);
}

static bool read_entry(const struct lm_holders *holders, unsigned int ring, u32 position,
		       struct lm_handover *copy)
{
	const struct lm_handover *entry = entry_at(holders, ring, position);

	/* Pairs with publish(). */
	if (smp_load_acquire(&entry->position) != position)
		return false;
	memcpy((u8 *)copy, (const u8 *)entry, offsetof(struct lm_handover, frames));
	if (copy->depth)
		memcpy(copy->frames, entry->frames, sizeof(copy->frames));
	/* Pairs with start_entry(): a writer shows itself before it changes anything. */
	smp_rmb();
	return READ_ONCE(entry->position) == position;
}

static struct lm_handover *start_entry(struct lm_holders *holders, unsigned int ring, u32 position,
				       enum lm_handover_kind kind, unsigned long lock, u64 time)
{
	struct lm_handover *entry = entry_at(holders, ring, position);

	/* Invalidate the entry: position + 1 belongs in the next slot, so no reader expects it. */
	WRITE_ONCE(entry->position, position + 1);
	/* Pairs with read_entry(). */
	smp_wmb();
	entry->kind = kind;
	entry->depth = 0;
	entry->lock = lock;
	entry->time = time;
	return entry;
}

static void publish(struct lm_handover *entry, u32 position)
{
	/* Pairs with read_entry(). */
	smp_store_release(&entry->position, position);
}

static u64 claim_of(unsigned long lock)
{
	return (u64)lock << WAITER_BITS;
}

/* An rt-mutex has the same address as its inner spinlock, so bit 0 tells the two apart. */
static unsigned long identity(unsigned long lock, bool spins)
{
	return lock | spins;
}

static unsigned long identity_of(const struct lm_waiter *waiter)
{
	return identity(waiter->lock, lm_type_spins(waiter->key.type));
}

static unsigned int ring_way(unsigned long lock, unsigned int way)
{
	return (hash_long(lock, LM_RING_BITS) + way) % LM_RINGS;
}

/* Returns the ring of a lock that has waiters, or -1. */
static int find_ring(const struct lm_holders *holders, unsigned long lock)
{
	unsigned int way;

	for (way = 0; way < RING_WAYS; way++) {
		unsigned int ring = ring_way(lock, way);
		u64 claim = atomic64_read(&holders->rings[ring].claim);

		if ((claim & ~WAITER_MASK) == claim_of(lock) && claim & WAITER_MASK)
			return ring;
	}
	return -1;
}

/* Adds a waiter to @lock's ring, or claims a free one and sets *@first. Returns it, or -1. */
static int claim_ring(struct lm_holders *holders, unsigned long lock, bool *first)
{
	unsigned int try, way = 0;

	for (try = 0; try < CLAIM_TRIES && way < RING_WAYS; try++) {
		int ring = find_ring(holders, lock);
		atomic64_t *word;
		u64 claim;

		if (ring < 0)
			ring = ring_way(lock, way);
		word = &holders->rings[ring].claim;
		claim = atomic64_read(word);
		*first = !(claim & WAITER_MASK);
		if (!*first && (claim & ~WAITER_MASK) != claim_of(lock))
			way++;
		else if (atomic64_cmpxchg(word, claim,
					  (*first ? claim_of(lock) : claim) + 1) == claim)
			return ring;
	}
	return -1;
}

/* Whether the entry at @position already says that @owner has @lock. */
static bool says_held(const struct lm_holders *holders, unsigned int ring, u32 position,
		      unsigned long lock, unsigned long owner)
{
	const struct lm_handover *entry = entry_at(holders, ring, position);

	return READ_ONCE(entry->owner) == owner && READ_ONCE(entry->lock) == lock &&
	       READ_ONCE(entry->kind) != LM_HANDOVER_RELEASED;
}

/*
 * Notes the lock's present owner, if that is news. The @first waiter always writes an
 * entry, so that the ring's older entries are not taken to cover its wait.
 */
static void observe(struct lm_holders *holders, const struct lm_waiter *waiter, u64 now, bool first)
{
	unsigned int ring = waiter->ring - 1;
	atomic_t *last = &holders->rings[ring].last;
	u32 position = atomic_read_acquire(last);
	unsigned long owner = lm_owner_read(waiter->lock, waiter->key.type);
	struct lockmon_actor holder;
	struct lm_handover *entry;

	if (!first && (owner == LM_OWNER_UNKNOWN ||
		       says_held(holders, ring, position, waiter->lock, owner)))
		return;
	if (!lm_owner_describe(&holder, owner, waiter->lock, waiter->key.type, holders->ns)) {
		if (!first)
			return;
		owner = LM_OWNER_UNKNOWN;
	}
	/* Give up if an entry was added after the owner was read, as that one is newer. */
	if (atomic_cmpxchg(last, position, position + 1) != position)
		return;
	entry = start_entry(holders, ring, position + 1, LM_HANDOVER_SEEN, waiter->lock, now);
	entry->owner = owner;
	entry->holder = holder;
	publish(entry, position + 1);
}

void lm_holders_join(struct lm_holders *holders, struct lm_waiter *waiter, u64 now)
{
	bool first;

	/* Semaphores have no holder: any task may call up(). */
	waiter->ring = waiter->key.type == LOCKMON_TYPE_SEMAPHORE ? 0 :
			 claim_ring(holders, identity_of(waiter), &first) + 1;
	if (!waiter->ring)
		return;
	WRITE_ONCE(holders->rings[waiter->ring - 1].type, waiter->key.type);
	observe(holders, waiter, now, first);
}

void lm_holders_observe(struct lm_holders *holders, const struct lm_waiter *waiter, u64 now)
{
	if (waiter->ring)
		observe(holders, waiter, now, false);
}

static void set_holder(struct lm_handover *entry, bool reader, struct pid_namespace *ns)
{
	entry->owner = reader ? LM_OWNER_READERS : (unsigned long)current;
	if (reader)
		entry->holder = (struct lockmon_actor){ .kind = LOCKMON_ACTOR_READERS };
	else
		lm_actor_current(&entry->holder, ns);
}

void lm_holders_acquire(struct lm_holders *holders, const struct lm_waiter *waiter,
			const struct task_struct *task)
{
	bool reader = BIT(waiter->key.type) & LM_READ_TYPES;
	unsigned int ring = waiter->ring - 1;
	struct lm_handover *entry;
	atomic_t *last;
	u32 position;

	if (!waiter->ring || waiter->flags & LM_WAITER_FAILED)
		return;
	last = &holders->rings[ring].last;
	if (reader && says_held(holders, ring, atomic_read(last), waiter->lock, LM_OWNER_READERS))
		return;
	position = atomic_inc_return(last);
	entry = start_entry(holders, ring, position, LM_HANDOVER_ACQUIRED, waiter->lock,
			    waiter->ended);
	set_holder(entry, reader, holders->ns);
	if (!reader && task != current) {
		entry->owner = (unsigned long)task;
		entry->holder = waiter->actor;
	}
	publish(entry, position);
}

void lm_holders_leave(struct lm_holders *holders, const struct lm_waiter *waiter)
{
	if (waiter->ring)
		atomic64_dec_return_release(&holders->rings[waiter->ring - 1].claim);
}

/* A release does not say what type of lock it is for. */
static int find_released(const struct lm_holders *holders, unsigned long lock)
{
	int ring = find_ring(holders, identity(lock, false));

	if (ring >= 0 && (READ_ONCE(holders->rings[ring].type) != LOCKMON_TYPE_RT_MUTEX ||
			    lm_owner_read(lock, LOCKMON_TYPE_RT_MUTEX) == (unsigned long)current))
		return ring;
	return find_ring(holders, identity(lock, true));
}

void lm_holders_release(struct lm_holders *holders, unsigned long lock, struct lm_stack_start start,
			unsigned long *scratch)
{
	int ring = find_released(holders, lock);
	enum lockmon_type type;
	struct lm_handover *entry;
	u32 position;
	bool reader;

	if (ring < 0)
		return;
	type = READ_ONCE(holders->rings[ring].type);
	/* The event does not say whether a percpu-rwsem's reader or its writer is leaving. */
	if (BIT(type) & LM_PCPU_TYPES)
		return;
	reader = BIT(type) & (LM_RWSEM_TYPES | LM_RT_RW_TYPES) &&
		 lm_owner_read(lock, type) == LM_OWNER_READERS;

	position = atomic_inc_return(&holders->rings[ring].last);
	entry = start_entry(holders, ring, position, LM_HANDOVER_RELEASED, lock, lm_event_time());
	set_holder(entry, reader, holders->ns);
	if (!reader && holders->entry_size == sizeof(*entry)) {
		memset(entry->frames, 0, sizeof(entry->frames));
		entry->depth = lm_stack_save(entry->frames, LOCKMON_HOLDER_DEPTH, start, scratch);
	}
	publish(entry, position);
}

/* A wait that is being divided among holders, from its end backwards. */
struct split {
	struct lm_share *shares;
	unsigned int count;
	u64 until;
	u64 sleep_left;	/* a mutex waiter is taken to spin first and sleep last */
};

static bool is_share_of(const struct lm_share *share, const struct lm_handover *entry)
{
	return share->holder.id == entry->holder.id && share->depth == entry->depth &&
	       !memcmp(&share->holder, &entry->holder, sizeof(entry->holder)) &&
	       (!entry->depth || !memcmp(share->frames, entry->frames, sizeof(entry->frames)));
}

static const struct lm_handover unknown_holder;

/* Gives @entry's holder the time from @since until the part that is already divided. */
static struct lm_share *give(struct split *split, const struct lm_handover *entry, u64 since)
{
	u64 time = split->until - since, sleep = min(time, split->sleep_left);
	struct lm_share *share = split->shares, *end = share + split->count;

	while (share < end && !is_share_of(share, entry))
		share++;
	/* When shares run out, the last one is kept for the unknown holder. */
	if (share == end && split->count >= LM_MAX_SHARES - 1) {
		entry = &unknown_holder;
		for (share = split->shares; share < end && !is_share_of(share, entry); share++)
			;
	}
	if (share == end) {
		share->time = 0;
		share->spin = 0;
		share->hold = 0;
		share->holder = entry->holder;
		share->depth = entry->depth;
		if (entry->depth)
			memcpy(share->frames, entry->frames, sizeof(entry->frames));
		split->count++;
	}
	share->time += time;
	share->spin += time - sleep;
	split->sleep_left -= sleep;
	split->until = since;
	return share;
}

static void walk_ring(const struct lm_holders *holders, const struct lm_waiter *waiter,
		      struct split *split)
{
	unsigned int ring = waiter->ring - 1, i;
	u32 position = atomic_read(&holders->rings[ring].last);
	/* If the wait got the lock, it saw the previous hold end, and may know its length. */
	bool last_hold = waiter->ended && !(waiter->flags & LM_WAITER_FAILED);
	struct lm_handover copies[2], *entry = copies, *release = NULL;
	u64 end = split->until;

	for (i = 0; i < LM_RING_ENTRIES && split->until > waiter->began; i++) {
		u64 until = split->until, since;
		struct lm_share *share;

		if (!read_entry(holders, ring, position - i, entry))
			continue;
		if (entry->lock != waiter->lock)
			return;
		/* Skip entries from after the wait, which include the waiter's own acquisition. */
		if (entry->time >= end)
			continue;

		/* A release shows who held the lock until then, even if nobody saw it taken. */
		since = clamp(entry->time, waiter->began, until);
		share = since < until ? give(split, release ?: entry, since) : NULL;

		if (entry->kind == LM_HANDOVER_RELEASED) {
			last_hold &= !release;
			release = entry;
			entry = &copies[entry == copies];
			continue;
		}
		if (last_hold && share && entry->kind == LM_HANDOVER_ACQUIRED &&
		    since == entry->time && share->holder.kind == LOCKMON_ACTOR_TASK &&
		    (!release || release->owner == entry->owner))
			share->hold = until - since;
		last_hold = false;
		release = NULL;
	}
}

unsigned int lm_holders_split(const struct lm_holders *holders, const struct lm_waiter *waiter,
			      u64 until, u64 spun, struct lm_share shares[LM_MAX_SHARES])
{
	struct split split = {
		.shares = shares,
		.until = until,
		.sleep_left = until - waiter->began - spun,
	};

	if (waiter->ring)
		walk_ring(holders, waiter, &split);
	if (!split.count || split.until > waiter->began)
		give(&split, &unknown_holder, waiter->began);
	return split.count;
}
