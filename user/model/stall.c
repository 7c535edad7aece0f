// SPDX-License-Identifier: GPL-2.0
#include "model/stall.h"

#include <stdlib.h>

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_identity(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return compare(a->capture_id, b->capture_id) ?: compare(a->id, b->id);
}

static int latest_copy_first(const void *left, const void *right)
{
	return by_identity(left, right) ?: compare(((const struct stall *)right)->updated,
						   ((const struct stall *)left)->updated);
}

static int oldest_first(const void *left, const void *right)
{
	return compare(((const struct stall *)left)->began, ((const struct stall *)right)->began) ?:
	       by_identity(left, right);
}

static int longest_first(const void *left, const void *right)
{
	return compare(((const struct stall *)right)->duration,
		       ((const struct stall *)left)->duration) ?: oldest_first(left, right);
}

static void sort(struct stalls *stalls, int (*order)(const void *left, const void *right))
{
	if (stalls->count)
		qsort(stalls->items, stalls->count, sizeof(*stalls->items), order);
}

static void keep_longest(struct stalls *stalls, size_t limit)
{
	if (stalls->count > limit) {
		sort(stalls, longest_first);
		stalls->count = limit;
	}
	sort(stalls, oldest_first);
}

void stalls_tidy(struct stalls *stalls)
{
	size_t kept = 0;

	sort(stalls, latest_copy_first);
	for (size_t i = 0; i < stalls->count; i++) {
		if (!kept || !stall_is_same(&stalls->items[kept - 1], &stalls->items[i]))
			stalls->items[kept++] = stalls->items[i];
	}
	stalls->count = kept;
	keep_longest(stalls, STALLS_MAX);
	stalls->dropped = capped_sum(stalls->dropped, kept - stalls->count);
}

void stalls_retain(struct stalls *stalls, bool (*keep)(void *context, const struct stall *stall),
		   void *context)
{
	size_t kept = 0;

	for (size_t i = 0; i < stalls->count; i++) {
		if (keep(context, &stalls->items[i]))
			stalls->items[kept++] = stalls->items[i];
	}
	stalls->count = kept;
}

struct stalls stalls_longest(const struct stalls *stalls, size_t limit)
{
	struct stalls copy = *stalls;

	copy.items = xcalloc(stalls->count + 1, sizeof(*copy.items));
	for (size_t i = 0; i < stalls->count; i++)
		copy.items[i] = stalls->items[i];
	keep_longest(&copy, limit);
	return copy;
}

void stalls_subtract(struct stalls *stalls, const struct stalls *earlier)
{
	struct stalls known = stalls_longest(earlier, SIZE_MAX);
	size_t kept = 0, fresh = 0;

	sort(&known, by_identity);
	for (size_t i = 0; i < stalls->count; i++) {
		struct stall *stall = &stalls->items[i];
		const struct stall *old = bsearch(stall, known.items, known.count, sizeof(*stall),
						  by_identity);

		fresh += !old;
		stall->is_news = !old || (stall_has_culprit(stall) && !stall_has_culprit(old)) ||
				 (stall_is_long(stall) &&
				  (!stall_is_long(old) || old->ongoing > stall->ongoing));
		if (!old || old->updated != stall->updated)
			stalls->items[kept++] = *stall;
	}
	stalls->count = kept;
	stalls->begun -= MIN(stalls->begun, earlier->begun);
	stalls->dropped = stalls->begun - MIN(stalls->begun, fresh);
	free(known.items);
}
