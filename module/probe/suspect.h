/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Guesses who holds a spinning lock for a long time. Such a lock names no owner, and its holder
 * wakes nobody. But the holder is on a CPU, and probably has the lock's address in hand, or that
 * of the object which the lock is in. So a tick that finds a CPU spinning lists the lock, and
 * the ticks on other CPUs look for those addresses on their stacks.
 *
 * Probe context, in the tick, inside lm_probe_enter(). All CPUs share the list without locks;
 * a torn entry can only cost a guess.
 */
#ifndef LM_PROBE_SUSPECT_H
#define LM_PROBE_SUSPECT_H

#include "probe/holder.h"

#define LM_SUSPECT_LOCKS 8

/* What a suspect was doing @at that time. Its id is a global one. */
struct lm_sighting {
	unsigned long lock;
	u64 at;
	struct lm_holder holder;
	struct lm_activity activity;
};

/**
 * struct lm_spun_lock - a lock for which a CPU was spinning at a tick
 * @lock: its address
 * @object: that of the object which it is in
 * @since: when the ticks began to find that
 * @spun_at: when one last did
 * @suspect: a task, which is only compared
 * @suspected_at: when that last had the lock in hand
 * @sequence: odd while @sighting is being written
 * @sighting: is kept only for spinning that has gone on for a while
 */
struct lm_spun_lock {
	unsigned long lock;
	unsigned long object;
	u64 since;
	u64 spun_at;
	unsigned long suspect;
	u64 suspected_at;
	u32 sequence;
	struct lm_sighting sighting;
};

struct lm_suspects {
	u64 spun_at;	/* the latest of the locks' */
	struct lm_spun_lock locks[LM_SUSPECT_LOCKS];
};

/* This CPU is spinning for @lock. */
void lm_suspect_list(struct lm_suspects *suspects, unsigned long lock, u64 now);
/* A tick interrupted user space, which shows how much of the preempt count is the probe's own. */
void lm_suspect_calibrate(void);
/*
 * This CPU is not spinning, and its task was interrupted at @regs. Any suspicion is also noted
 * in @holders, unless that is NULL.
 */
void lm_suspect_check(struct lm_suspects *suspects, struct lm_holders *holders,
		      const struct pt_regs *regs, unsigned long *scratch, u64 now);
/* Returns the task that was lately suspected of holding @lock, or NULL. */
struct task_struct *lm_suspect_of(const struct lm_suspects *suspects, unsigned long lock, u64 now);
/* Copies the last sighting for @lock, and returns false if there is none. Any context. */
bool lm_suspect_sighting(const struct lm_suspects *suspects, unsigned long lock,
			 struct lm_sighting *sighting);

#endif /* LM_PROBE_SUSPECT_H */
