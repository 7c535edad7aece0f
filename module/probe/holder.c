// SPDX-License-Identifier: GPL-2.0
#include "probe/clock.h"
#include "probe/holder.h"
#include "probe/owner.h"
#include "util/locktype.h"
#include "util/memory.h"

#define LEDGER_BITS	7
#define LEDGERS		BIT(LEDGER_BITS)
#define LEDGER_WAYS	8
#define ENTRIES		128
#define CLAIM_TRIES	16

/* A claim is the low bits of a lock's address, above a count of its waiters. */
#define WAITER_BITS	18
#define WAITER_MASK	GENMASK_ULL(WAITER_BITS - 1, 0)

enum entry_kind {
	ENTRY_SEEN,	/* the lock named this holder */
	ENTRY_ACQUIRED,
	ENTRY_RELEASED,
};

struct entry {
	u32 position;	/* set last; something else while it is being written */
	u16 kind;
	u16 depth;
	u64 time;
	unsigned long lock;
	unsigned long owner;
	struct lockmon_actor holder;
	struct lm_frame frames[LM_HOLDER_DEPTH];	/* present only with stacks */
};

struct ledger {
	atomic64_t claim;
	atomic_t last;
	enum lockmon_type type;
} ____cacheline_aligned;

struct lm_holders {
	struct pid_namespace *ns;
	size_t entry_size;
	struct ledger ledgers[LEDGERS];
	u8 entries[];
};

static size_t entry_size(bool stacks)
{
	return stacks ? sizeof(struct entry) : offsetof(struct entry, frames);
}

size_t lm_holders_size(bool stacks)
{
	return sizeof(struct lm_holders) + LEDGERS * ENTRIES * entry_size(stacks);
}

struct lm_holders *lm_holders_alloc(bool stacks, struct pid_namespace *ns)
{
	struct lm_holders *holders = lm_alloc_large(lm_holders_size(stacks));

	if (holders) {
		holders->ns = ns;
		holders->entry_size = entry_size(stacks);
	}
	return holders;
}

static struct entry *entry_at(const struct lm_holders *holders, unsigned int ledger, u32 position)
{
	return (struct entry *)(holders->entries +
				(ledger * ENTRIES + position % ENTRIES) * holders->entry_size);
}

static bool read_entry(const struct lm_holders *holders, unsigned int ledger, u32 position,
		       struct entry *copy)
{
	const struct entry *entry = entry_at(holders, ledger, position);

	/* Pairs with publish(). */
	if (smp_load_acquire(&entry->position) != position)
		return false;
	memcpy((u8 *)copy, (const u8 *)entry, offsetof(struct entry, frames));
	if (copy->depth)
		memcpy(copy->frames, entry->frames, sizeof(copy->frames));
	/* Pairs with start_entry(): a writer shows itself before it changes anything. */
	smp_rmb();
	return READ_ONCE(entry->position) == position;
}

static struct entry *start_entry(struct lm_holders *holders, unsigned int ledger, u32 position,
				 enum entry_kind kind, unsigned long lock, u64 time)
{
	struct entry *entry = entry_at(holders, ledger, position);

	/* No reader looks for this position here. */
	WRITE_ONCE(entry->position, position + 1);
	/* Pairs with read_entry(). */
	smp_wmb();
	entry->kind = kind;
	entry->depth = 0;
	entry->lock = lock;
	entry->time = time;
	return entry;
}

static void publish(struct entry *entry, u32 position)
{
	/* Pairs with read_entry(). */
	smp_store_release(&entry->position, position);
}

static u64 claim_of(unsigned long lock)
{
	return (u64)lock << WAITER_BITS;
}

/* What a ledger knows a lock by. An rt-mutex has the address of its inner spinlock. */
static unsigned long identity(unsigned long lock, bool spins)
{
	return lock | spins;
}

static unsigned long identity_of(const struct lm_waiter *waiter)
{
	return identity(waiter->lock, lm_type_spins(waiter->key.type));
}

static unsigned int ledger_way(unsigned long lock, unsigned int way)
{
	return (hash_long(lock, LEDGER_BITS) + way) % LEDGERS;
}

/* The ledger of a lock that has waiters, or -1. */
static int find_ledger(const struct lm_holders *holders, unsigned long lock)
{
	unsigned int way;

	for (way = 0; way < LEDGER_WAYS; way++) {
		unsigned int ledger = ledger_way(lock, way);
		u64 claim = atomic64_read(&holders->ledgers[ledger].claim);

		if ((claim & ~WAITER_MASK) == claim_of(lock) && claim & WAITER_MASK)
			return ledger;
	}
	return -1;
}

/* Adds a waiter to @lock's ledger, which it takes if @first. Returns it, or -1. */
static int claim_ledger(struct lm_holders *holders, unsigned long lock, bool *first)
{
	unsigned int try, way = 0;

	for (try = 0; try < CLAIM_TRIES && way < LEDGER_WAYS; try++) {
		int ledger = find_ledger(holders, lock);
		atomic64_t *word;
		u64 claim;

		if (ledger < 0)
			ledger = ledger_way(lock, way);
		word = &holders->ledgers[ledger].claim;
		claim = atomic64_read(word);
		*first = !(claim & WAITER_MASK);
		if (!*first && (claim & ~WAITER_MASK) != claim_of(lock))
			way++;
		else if (atomic64_cmpxchg(word, claim, (*first ? claim_of(lock) : claim) + 1) == claim)
			return ledger;
	}
	return -1;
}

/* Whether the entry at @position already says that @owner has @lock. */
static bool says_held(const struct lm_holders *holders, unsigned int ledger, u32 position,
		      unsigned long lock, unsigned long owner)
{
	const struct entry *entry = entry_at(holders, ledger, position);

	return READ_ONCE(entry->owner) == owner && READ_ONCE(entry->lock) == lock &&
	       READ_ONCE(entry->kind) != ENTRY_RELEASED;
}

/* The @first waiter always writes, to fence off what the ring held before. */
static void observe(struct lm_holders *holders, const struct lm_waiter *waiter, u64 now, bool first)
{
	unsigned int ledger = waiter->ledger - 1;
	atomic_t *last = &holders->ledgers[ledger].last;
	u32 position = atomic_read_acquire(last);
	unsigned long owner = lm_owner_read(waiter->lock, waiter->key.type);
	struct lockmon_actor holder;
	struct entry *entry;

	if (!first && (owner == LM_OWNER_UNKNOWN ||
		       says_held(holders, ledger, position, waiter->lock, owner)))
		return;
	if (!lm_owner_describe(&holder, owner, waiter->lock, waiter->key.type, holders->ns)) {
		if (!first)
			return;
		owner = LM_OWNER_UNKNOWN;
	}
	/* An entry made since the lock was read is fresher than this one. */
	if (atomic_cmpxchg(last, position, position + 1) != position)
		return;
	entry = start_entry(holders, ledger, position + 1, ENTRY_SEEN, waiter->lock, now);
	entry->owner = owner;
	entry->holder = holder;
	publish(entry, position + 1);
}

void lm_holders_join(struct lm_holders *holders, struct lm_waiter *waiter, u64 now)
{
	bool first;

	/* Whoever gets a semaphore is not thereby its holder. */
	waiter->ledger = waiter->key.type == LOCKMON_TYPE_SEMAPHORE ? 0 :
			 claim_ledger(holders, identity_of(waiter), &first) + 1;
	if (!waiter->ledger)
		return;
	WRITE_ONCE(holders->ledgers[waiter->ledger - 1].type, waiter->key.type);
	observe(holders, waiter, now, first);
}

void lm_holders_observe(struct lm_holders *holders, const struct lm_waiter *waiter, u64 now)
{
	if (waiter->ledger)
		observe(holders, waiter, now, false);
}

static void set_holder(struct entry *entry, bool reader, struct pid_namespace *ns)
{
	entry->owner = reader ? LM_OWNER_READERS : (unsigned long)current;
	if (reader)
		entry->holder = (struct lockmon_actor){ .kind = LOCKMON_ACTOR_READERS };
	else
		lm_actor_current(&entry->holder, ns);
}

void lm_holders_acquire(struct lm_holders *holders, const struct lm_waiter *waiter)
{
	bool reader = BIT(waiter->key.type) & LM_READ_TYPES;
	unsigned int ledger = waiter->ledger - 1;
	struct entry *entry;
	atomic_t *last;
	u32 position;

	if (!waiter->ledger || waiter->flags & LM_WAITER_FAILED)
		return;
	last = &holders->ledgers[ledger].last;
	if (reader && says_held(holders, ledger, atomic_read(last), waiter->lock, LM_OWNER_READERS))
		return;
	position = atomic_inc_return(last);
	entry = start_entry(holders, ledger, position, ENTRY_ACQUIRED, waiter->lock, waiter->ended);
	set_holder(entry, reader, holders->ns);
	publish(entry, position);
}

void lm_holders_leave(struct lm_holders *holders, const struct lm_waiter *waiter)
{
	if (waiter->ledger)
		atomic64_dec_return_release(&holders->ledgers[waiter->ledger - 1].claim);
}

/* A release does not say what type of lock it is for. */
static int find_released(const struct lm_holders *holders, unsigned long lock)
{
	int ledger = find_ledger(holders, identity(lock, false));

	if (ledger >= 0 && (READ_ONCE(holders->ledgers[ledger].type) != LOCKMON_TYPE_RT_MUTEX ||
			    lm_owner_read(lock, LOCKMON_TYPE_RT_MUTEX) == (unsigned long)current))
		return ledger;
	return find_ledger(holders, identity(lock, true));
}

void lm_holders_release(struct lm_holders *holders, unsigned long lock, struct lm_origin origin,
			unsigned long *scratch)
{
	int ledger = find_released(holders, lock);
	enum lockmon_type type;
	struct entry *entry;
	u32 position;
	bool reader;

	if (ledger < 0)
		return;
	type = READ_ONCE(holders->ledgers[ledger].type);
	/* Nothing tells a percpu-rwsem's readers from its writer here. */
	if (BIT(type) & LM_PCPU_TYPES)
		return;
	reader = BIT(type) & (LM_RWSEM_TYPES | LM_RT_RW_TYPES) &&
		 lm_owner_read(lock, type) == LM_OWNER_READERS;

	position = atomic_inc_return(&holders->ledgers[ledger].last);
	entry = start_entry(holders, ledger, position, ENTRY_RELEASED, lock, lm_event_time());
	set_holder(entry, reader, holders->ns);
	if (!reader && holders->entry_size == sizeof(*entry)) {
		memset(entry->frames, 0, sizeof(entry->frames));
		entry->depth = lm_stack_save(entry->frames, LM_HOLDER_DEPTH, origin, scratch);
	}
	publish(entry, position);
}

/* A wait that is being shared out, from its end backwards. */
struct split {
	struct lm_share *shares;
	unsigned int count;
	u64 until;
	u64 sleep_left;	/* a waiter spins first, so its last moments are the sleep */
};

static bool is_share_of(const struct lm_share *share, const struct entry *entry)
{
	return share->holder.id == entry->holder.id && share->depth == entry->depth &&
	       !memcmp(&share->holder, &entry->holder, sizeof(entry->holder)) &&
	       (!entry->depth || !memcmp(share->frames, entry->frames, sizeof(entry->frames)));
}

static const struct entry nobody;

/* Gives @entry's holder the time from @since up to what is already shared out. */
static struct lm_share *give(struct split *split, const struct entry *entry, u64 since)
{
	u64 time = split->until - since, sleep = min(time, split->sleep_left);
	struct lm_share *share = split->shares, *end = share + split->count;

	while (share < end && !is_share_of(share, entry))
		share++;
	/* The last share is kept for nobody. */
	if (share == end && split->count >= LM_MAX_SHARES - 1) {
		entry = &nobody;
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

static void walk_ledger(const struct lm_holders *holders, const struct lm_waiter *waiter,
			struct split *split)
{
	unsigned int ledger = waiter->ledger - 1, i;
	u32 position = atomic_read(&holders->ledgers[ledger].last);
	/* A wait that got the lock saw the end of the hold before its own. */
	bool last_hold = waiter->ended && !(waiter->flags & LM_WAITER_FAILED);
	struct entry copies[2], *entry = copies, *release = NULL;
	u64 end = split->until;

	for (i = 0; i < ENTRIES && split->until > waiter->began; i++) {
		u64 until = split->until, since;
		struct lm_share *share;

		if (!read_entry(holders, ledger, position - i, entry))
			continue;
		if (entry->lock != waiter->lock)
			return;
		/* Among these is the waiter's own acquisition. */
		if (entry->time >= end)
			continue;

		/* A release proves who held the lock before it, seen taking it or not. */
		since = clamp(entry->time, waiter->began, until);
		share = since < until ? give(split, release ?: entry, since) : NULL;

		if (entry->kind == ENTRY_RELEASED) {
			last_hold &= !release;
			release = entry;
			entry = &copies[entry == copies];
			continue;
		}
		if (last_hold && share && entry->kind == ENTRY_ACQUIRED && since == entry->time &&
		    share->holder.kind == LOCKMON_ACTOR_TASK &&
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

	if (waiter->ledger)
		walk_ledger(holders, waiter, &split);
	if (!split.count || split.until > waiter->began)
		give(&split, &nobody, waiter->began);
	return split.count;
}
