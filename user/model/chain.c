// SPDX-License-Identifier: GPL-2.0
#include "model/chain.h"
#include "model/type.h"

#include <stdlib.h>

static int oldest_first(const void *left, const void *right)
{
	const struct waiter *a = ((const struct chain_link *)left)->waiter;
	const struct waiter *b = ((const struct chain_link *)right)->waiter;

	if (a->age != b->age)
		return a->age > b->age ? -1 : 1;
	return (a > b) - (a < b);
}

/* Tasks outside the reader's pid namespace all have id 0, and cannot be told apart. */
static bool is_identified(const struct actor *actor)
{
	return actor->kind == LOCKMON_ACTOR_TASK && actor->id;
}

static bool is_wait_of(const void *item, const void *id)
{
	return ((const struct chain_link *)item)->waiter->key.task.id == *(const uint32_t *)id;
}

static struct chain_link *wait_of(const struct hash_set *waits, const struct actor *task)
{
	return hash_find(waits, hash_bytes(&task->id, sizeof(task->id)), is_wait_of, &task->id);
}

static void connect_links(struct chain_link *links, size_t count)
{
	struct hash_set waits = {};

	for (size_t i = 0; i < count; i++) {
		const struct actor *task = &links[i].waiter->key.task;

		/* A blocked wait has no holder, so a chain ends at a task that is in one. */
		if (type_is_blocked(links[i].waiter->key.type))
			continue;
		if (is_identified(task) && !wait_of(&waits, task))
			hash_insert(&waits, hash_bytes(&task->id, sizeof(task->id)), &links[i]);
	}
	for (size_t i = 0; i < count; i++)
		if (is_identified(&links[i].waiter->key.holder))
			links[i].next = wait_of(&waits, &links[i].waiter->key.holder);
	hash_release(&waits);
}

/*
 * Sets ->last and ->cycle for @first and every link that it leads to. ->last doubles as the
 * visited mark: while a link is on the current path, it points to the link itself.
 */
static void follow(struct chain_link *first, struct chain_link **path, size_t *cycles)
{
	struct chain_link *link = first, *oldest = NULL;
	bool probable = false;
	size_t depth = 0, entry = 0;

	for (; link && !link->last; link = link->next) {
		link->last = link;
		path[depth++] = link;
	}
	while (entry < depth && path[entry] != link)
		entry++;
	if (entry < depth)
		++*cycles;
	for (size_t i = entry; i < depth; i++) {
		oldest = oldest ? MIN(oldest, path[i]) : path[i];
		probable |= path[i]->waiter->key.holder.probable;
	}
	while (depth > entry) {
		link = path[--depth];
		link->cycle = *cycles;
		link->oldest = oldest;
		link->probable = probable;
	}
	while (depth--) {
		link = path[depth];
		link->probable = link->waiter->key.holder.probable ||
				 (link->next && link->next->probable);
		if (link->next)
			link->last = link->next->last;
	}
}

struct chain_link *chain_build(const struct snapshot *snapshot)
{
	size_t count = snapshot->waiter_count + snapshot->other_waiter_count, cycles = 0;
	struct chain_link *links = xcalloc(count + 1, sizeof(*links));
	struct chain_link **path = xcalloc(count + 1, sizeof(*path));

	for (size_t i = 0; i < count; i++)
		links[i].waiter = &snapshot->waiters[i];
	qsort(links, count, sizeof(*links), oldest_first);
	connect_links(links, count);
	for (size_t i = 0; i < count; i++)
		follow(&links[i], path, &cycles);
	free(path);
	return links;
}
