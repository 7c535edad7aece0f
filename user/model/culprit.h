/* SPDX-License-Identifier: GPL-2.0 */
/* Who is to blame for the waits in progress: the tasks at the ends of the chains of holders. */
#ifndef LOCKMON_MODEL_CULPRIT_H
#define LOCKMON_MODEL_CULPRIT_H

#include "model/chain.h"

/**
 * struct culprit - a task that others wait behind
 * @task: who. If the lock at the end of a chain has no known holder, this is not a task.
 * @cgroup: its cgroup
 * @state: what it is doing, as for --by holder-state
 * @stack: where, from the locking code on
 * @waits_for: its own wait, if that is for a lock; or NULL
 * @deadlock: it is in a cycle
 * @victims: the waits of the tasks that are behind it, directly or not, oldest first
 * @victim_count: how many
 */
struct culprit {
	struct actor task;
	const char *cgroup;
	const char *state;
	const struct stack *stack;
	const struct waiter *waits_for;
	bool deadlock;
	const struct chain_link **victims;
	size_t victim_count;
};

/**
 * struct culprits - it borrows from the snapshot
 * @items: those with the most victims first, and tasks before locks that have no holder
 * @count: how many
 * @links: see chain_build()
 * @link_count: how many
 */
struct culprits {
	struct culprit *items;
	size_t count;
	struct chain_link *links;
	size_t link_count;
};

/* Whether a wait has gone on for long enough that a report should mention it. */
bool waiter_is_stuck(const struct waiter *waiter);
/* Whether @link's wait passed the filters. */
bool link_is_shown(const struct snapshot *snapshot, const struct chain_link *link);

/* Finds the culprits of @snapshot's waits for locks or, with @only_stuck, of those that are. */
void culprits_find(struct culprits *culprits, const struct snapshot *snapshot, bool only_stuck);
void culprits_release(struct culprits *culprits);

#endif
