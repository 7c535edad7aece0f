/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out who held a lock while others waited for it.
 *
 * Most waits outlast several holders. So while a lock has waiters it has a ring, in which
 * probes note each hand-over that they see. When a wait ends, its time is divided among
 * the holders in the ring. Time that the ring no longer covers goes to an unknown holder.
 *
 * Probe context; lm_holders_split() may also be called in process context. The probe
 * state owns the rings. All CPUs share them without locks: a writer reserves a position
 * atomically, and a reader discards an entry that changed as it was read.
 */
#ifndef LM_PROBE_HOLDER_H
#define LM_PROBE_HOLDER_H

#include "compat/stack.h"
#include "probe/waiter.h"

#define LM_RING_BITS	7
#define LM_RINGS	BIT(LM_RING_BITS)
#define LM_RING_ENTRIES	128
#define LM_MAX_SHARES	24

struct pid_namespace;

enum lm_handover_kind {
	LM_HANDOVER_SEEN,	/* the lock's owner field named this holder */
	LM_HANDOVER_ACQUIRED,	/* a wait ended with this holder getting the lock */
	LM_HANDOVER_RELEASED,	/* this holder released the lock */
};

/* An entry in a ring. */
struct lm_handover {
	u32 position;	/* written last, so that readers can tell a finished entry */
	u16 kind;
	u16 depth;
	u64 time;
	unsigned long lock;
	unsigned long owner;
	struct lockmon_actor holder;
	struct lm_frame frames[LOCKMON_HOLDER_DEPTH];	/* allocated only if stacks are kept */
};

struct lm_ring {
	atomic64_t claim;	/* which lock uses the ring, and how many waiters it has */
	atomic_t last;		/* the position of the newest entry */
	enum lockmon_type type;
} ____cacheline_aligned;

struct lm_holders {
	struct pid_namespace *ns;
	size_t entry_size;
	struct lm_ring rings[LM_RINGS];
	u8 entries[];
};

/* One holder's part of one wait, with the stack at which it released the lock, if known. */
struct lm_share {
	u64 time;
	u64 spin;
	u64 hold;	/* the length of its hold, if both ends were seen; else 0 */
	struct lockmon_actor holder;
	unsigned int depth;
	struct lm_frame frames[LOCKMON_HOLDER_DEPTH];
};

/* Finds a ring for @waiter's lock, sets @waiter->ring, and notes who holds the lock. */
void lm_holders_join(struct lm_holders *holders, struct lm_waiter *waiter, u64 now);
/* Notes who has the lock that @waiter has just failed to get. */
void lm_holders_observe(struct lm_holders *holders, const struct lm_waiter *waiter, u64 now);
/* Notes that @waiter, whose wait has ended, now holds the lock, unless the wait failed. */
void lm_holders_acquire(struct lm_holders *holders, const struct lm_waiter *waiter,
			const struct task_struct *task);
/* Undoes lm_holders_join(). Call it after lm_holders_split(), as the ring may be reused. */
void lm_holders_leave(struct lm_holders *holders, const struct lm_waiter *waiter);
/* Notes that the current task or interrupt is releasing @lock. */
void lm_holders_release(struct lm_holders *holders, unsigned long lock, struct lm_stack_start start,
			unsigned long *scratch);

/*
 * Divides @waiter's time up to @until, of which @spun was spent spinning, among the
 * holders. Returns the number of shares, which is at least 1.
 */
unsigned int lm_holders_split(const struct lm_holders *holders, const struct lm_waiter *waiter,
			      u64 until, u64 spun, struct lm_share shares[LM_MAX_SHARES]);

#endif /* LM_PROBE_HOLDER_H */
