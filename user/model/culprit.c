// SPDX-License-Identifier: GPL-2.0
#include "model/culprit.h"

#include <stdlib.h>

#include "model/type.h"

bool waiter_is_stuck(const struct waiter *waiter)
{
	if (!type_is_blocked(waiter->key.type))
		return waiter->age >= LOCKMON_LOCK_STALL_NS;
	return waiter->age >= LOCKMON_BLOCKED_STALL_NS &&
	       !(LOCKMON_VOLUNTARY_TYPES & BIT(waiter->key.type));
}

bool link_is_shown(const struct snapshot *snapshot, const struct chain_link *link)
{
	return link->waiter < snapshot->waiters + snapshot->waiter_count;
}

static struct culprit culprit_of(const struct chain_link *link)
{
	const struct chain_link *last = link->last->cycle ? link->last->oldest : link->last;
	const struct row_key *key = &last->waiter->key;

	if (!last->cycle && key->holder.kind == LOCKMON_ACTOR_TASK)
		return (struct culprit){
			.task = key->holder, .cgroup = key->holder_cgroup,
			.state = key->holder_state, .stack = key->holder_stack,
		};
	if (!last->cycle && last == link)
		return (struct culprit){ .task = key->holder, .waits_for = last->waiter };
	return (struct culprit){
		.task = key->task, .cgroup = key->cgroup, .state = intern("blocked"),
		.stack = key->stack, .waits_for = last->waiter, .deadlock = last->cycle,
	};
}

/* Tasks are told apart by id and name, and locks with no holder by address and name. */
struct identity {
	const char *name;
	uint64_t number;
};

static struct identity identity_of(const struct culprit *culprit)
{
	if (culprit->task.kind == LOCKMON_ACTOR_TASK)
		return (struct identity){ culprit->task.id ? NULL : culprit->task.name,
					  culprit->task.id };
	return (struct identity){ culprit->waits_for->key.lock, culprit->waits_for->key.address };
}

static bool has_identity(const void *item, const void *key)
{
	struct identity own = identity_of(item);
	const struct identity *wanted = key;

	return own.name == wanted->name && own.number == wanted->number;
}

static int worst_first(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;
	bool a_is_task = a->task.kind == LOCKMON_ACTOR_TASK;

	if (a_is_task != (b->task.kind == LOCKMON_ACTOR_TASK))
		return a_is_task ? -1 : 1;
	if (a->victim_count != b->victim_count)
		return a->victim_count > b->victim_count ? -1 : 1;
	return (a->victims[0] > b->victims[0]) - (a->victims[0] < b->victims[0]);
}

static void add_victim(struct culprits *culprits, struct hash_set *index,
		       const struct chain_link *link)
{
	struct culprit found = culprit_of(link);
	struct identity identity = identity_of(&found);
	uint64_t hash = hash_bytes(&identity, sizeof(identity));
	struct culprit *culprit = hash_find(index, hash, has_identity, &identity);

	if (!culprit) {
		culprit = &culprits->items[culprits->count++];
		*culprit = found;
		hash_insert(index, hash, culprit);
	}
	/* A task is only probably to blame if every chain that leads to it has a guess. */
	culprit->task.probable = link->probable && (culprit->task.probable || !culprit->victim_count);
	culprit->victims = grow(culprit->victims, culprit->victim_count, sizeof(link));
	culprit->victims[culprit->victim_count++] = link;
}

void culprits_find(struct culprits *culprits, const struct snapshot *snapshot, bool only_stuck)
{
	size_t count = snapshot->waiter_count + snapshot->other_waiter_count;
	struct hash_set index = {};

	*culprits = (struct culprits){
		.items = xcalloc(count + 1, sizeof(*culprits->items)),
		.links = chain_build(snapshot),
		.link_count = count,
	};
	for (const struct chain_link *link = culprits->links; link < culprits->links + count; link++)
		if (link_is_shown(snapshot, link) && !type_is_blocked(link->waiter->key.type) &&
		    (!only_stuck || waiter_is_stuck(link->waiter)))
			add_victim(culprits, &index, link);
	hash_release(&index);
	qsort(culprits->items, culprits->count, sizeof(*culprits->items), worst_first);
}

void culprits_release(struct culprits *culprits)
{
	for (size_t i = 0; i < culprits->count; i++)
		free(culprits->items[i].victims);
	free(culprits->items);
	free(culprits->links);
}
