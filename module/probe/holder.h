/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notes who holds a lock while others wait for it; share.h then divides each wait among them.
 *
 * Probes write the hand-overs that they see to a ring, which a lock shares with the others that
 * have its hash. A short wait goes to the one holder that was last noted for it. A long one may
 * outlast many. A long queue overwrites the ring before its last waiter is served, so the
 * longest holds are also kept apart.
 *
 * Probe context. The probe state owns the rings. All CPUs share them without locks: a writer
 * reserves an entry atomically, and a reader discards one that changed as it was read. The
 * work is the same however many tasks wait.
 */
#ifndef LM_PROBE_HOLDER_H
#define LM_PROBE_HOLDER_H

#include "compat/stack.h"
#include "probe/owner.h"
#include "probe/timeline.h"
#include "probe/waiter.h"
#include "util/locktype.h"

#define LM_RING_BITS	7
#define LM_RINGS	BIT(LM_RING_BITS)
#define LM_RING_ENTRIES	64
#define LM_LONG_HOLDS	4

/* The dimensions that need a profile of each hold. */
#define LM_PROFILE_DIMS (LOCKMON_DIM_HOLDER_STACK | LOCKMON_DIM_HOLDER_STATE)

enum lm_handover_kind {
	LM_HANDOVER_SEEN,	/* this holder has the lock now */
	LM_HANDOVER_ACQUIRED,	/* a wait ended with this holder getting the lock */
	LM_HANDOVER_RELEASED,	/* this holder had the lock until now */
};

/**
 * struct lm_handover - an entry in a ring
 * @position: written last, so that readers can tell a finished entry
 * @kind: enum lm_handover_kind
 * @leaves_waiters: a spinlock was acquired, and others still spin for it
 * @task: the holder's global id, or 0
 * @time: when it happened
 * @since: for a long hold that was released, when it began; otherwise 0
 * @lock: see lm_holders_identity()
 * @holder: who
 * @profile: for a release, what the holder did. There is room for it only with LM_PROFILE_DIMS.
 */
struct lm_handover {
	u32 position;
	u8 kind;
	bool leaves_waiters;
	pid_t task;
	u64 time;
	u64 since;
	unsigned long lock;
	struct lm_holder holder;
	struct lm_profile profile;
};

struct lm_ring {
	atomic_t last;			/* the position of the newest entry */
	unsigned long spun_for;		/* the spinlock that last got a waiter */
} ____cacheline_aligned;

/* Each ring has LM_RING_ENTRIES in @entries, and then its LM_LONG_HOLDS. */
struct lm_holders {
	struct lm_holder_form form;
	size_t entry_size;
	struct lm_ring rings[LM_RINGS];
	u8 entries[];
};

/*
 * Returns the number that stands for @waiter's lock. An rt-mutex has the same address as its
 * inner spinlock, so bit 0 marks a spinning lock. A wait with no address stands for itself.
 */
static inline unsigned long lm_holders_identity(const struct lm_waiter *waiter,
						const struct lm_waiter *slot)
{
	return (waiter->lock ?: (unsigned long)slot) | lm_type_spins(waiter->key.type);
}

/* Spinning locks change hands far more often, so they have rings of their own. */
static inline unsigned int lm_holders_ring(unsigned long identity)
{
	return 2 * hash_long(identity, LM_RING_BITS - 1) + (identity & 1);
}

static inline struct lm_handover *lm_holders_entry(const struct lm_holders *holders,
						   unsigned int ring, unsigned int index)
{
	return (struct lm_handover *)(holders->entries + holders->entry_size *
				      (ring * (LM_RING_ENTRIES + LM_LONG_HOLDS) + index));
}

/*
 * Returns the entry of the holder that was last noted for @waiter, or NULL. Call
 * lm_holders_still_noted() after reading it.
 */
static __always_inline const struct lm_handover *lm_holders_noted(const struct lm_holders *holders,
								  const struct lm_waiter *waiter,
								  const struct lm_waiter *slot)
{
	unsigned long lock = lm_holders_identity(waiter, slot);
	const struct lm_handover *entry = lm_holders_entry(holders, lm_holders_ring(lock),
							   waiter->noted % LM_RING_ENTRIES);

	/* Pairs with publish(). */
	return waiter->noted && smp_load_acquire(&entry->position) == waiter->noted &&
	       entry->lock == lock ? entry : NULL;
}

static __always_inline bool lm_holders_still_noted(const struct lm_handover *entry,
						   const struct lm_waiter *waiter)
{
	/* Pairs with start_entry(): a writer shows itself before it changes anything. */
	smp_rmb();
	return READ_ONCE(entry->position) == waiter->noted;
}

/* Returns one activity of @entry's holder. It must not be read without LM_PROFILE_DIMS. */
static __always_inline const struct lm_activity *lm_holders_activity(const struct lm_holders *holders,
								     const struct lm_handover *entry)
{
	static const struct lm_activity spun_for = { .state = LOCKMON_STATE_RUNNING };

	return holders->form.dims & LM_PROFILE_DIMS && entry->profile.count ?
	       &entry->profile.parts[0].activity : &spun_for;
}

/* Whether a task is spinning for the spinlock at @lock, or lately was. */
static __always_inline bool lm_holders_is_spun_for(const struct lm_holders *holders,
						   unsigned long lock)
{
	return READ_ONCE(holders->rings[lm_holders_ring(lock | 1)].spun_for) == (lock | 1);
}

/*
 * @waiter is beginning. If it may spin, and so never be woken, this notes who holds its lock.
 * @all_spin says that the source also reports an rwsem's spinning.
 */
void lm_holders_join(struct lm_holders *holders, struct lm_waiter *waiter, u64 now, bool all_spin);
/* Notes who has the lock now that @task's wait has ended: that task, unless the wait failed. */
void lm_holders_end(struct lm_holders *holders, struct lm_waiter *waiter,
		    const struct task_struct *task);

/* Whoever is behind a short wait in a queue has not waited for long either, so skip those. */
static __always_inline bool lm_holders_end_matters(const struct lm_waiter *waiter)
{
	return waiter->ended - waiter->began >= LM_LONG_HOLD_NS / 4 ||
	       waiter->flags & LM_WAITER_FAILED || lm_type_spins(waiter->key.type);
}

/* Notes that the current task or interrupt has held the lock, since it is waking @waiter. */
void lm_holders_wake(struct lm_holders *holders, struct lm_waiter *waiter, u64 now,
		     struct lm_stack_start start, unsigned long *scratch);
/* Notes that the current task probably holds the spinning lock at @lock. */
void lm_holders_suspect(struct lm_holders *holders, unsigned long lock, u64 now);
/* Notes that the current task or interrupt releases the spinlock at @lock. */
void lm_holders_unlock(struct lm_holders *holders, unsigned long lock, struct lm_stack_start start,
		       unsigned long *scratch);

#endif /* LM_PROBE_HOLDER_H */
