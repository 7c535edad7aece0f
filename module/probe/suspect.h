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

/* This CPU is spinning for @lock. */
void lm_suspect_list(struct lm_holders *holders, unsigned long lock, u64 now);
/* This CPU is not spinning, and its task was interrupted at @regs. */
void lm_suspect_check(struct lm_holders *holders, const struct pt_regs *regs, u64 now);
/* Returns the task that was lately suspected of holding @lock, or NULL. */
struct task_struct *lm_suspect_of(const struct lm_holders *holders, unsigned long lock, u64 now);

#endif /* LM_PROBE_SUSPECT_H */
