// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>

#include "ustack/listing.h"
#include "ustack/spaces.h"

/* A space outlives its process by this long at least, for samples still on their way. */
#define SWEEP_EVERY	(5 * NSEC_PER_SEC)
#define POLL_EVERY	(250 * NSEC_PER_MSEC)
/* How long a sample waits for a listing, and how long once a report waits too. */
#define PATIENCE	(60 * NSEC_PER_SEC)
#define PATIENCE_HURRIED NSEC_PER_SEC
#define MAX_HISTORY	16384
#define ANY_TIME	UINT64_MAX

/* The mappings that no event told of. A process shares them with those it forks. */
struct base {
	unsigned int references;
	bool polled;
	pid_t origin;		/* the first to have them */
	struct listing *pending;
	uint64_t listed_at;
	struct mapping *listed;
	/* Casts doubt on the listing: the one before, or events that it may reflect. */
	struct mapping *rival;
};

/* One program in one process. */
struct space {
	uint64_t born;		/* 0 if we did not see it */
	pid_t parent;
	bool unlistable;
	struct mapping *history;
	struct base *base;	/* NULL after an exec, when the history is whole */
	struct space *older;
};

struct process {
	pid_t pid;
	bool gone;
	struct space *newest;
	struct process *next;
};

static int compare_pids(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return a->pid - b->pid;
}

static void free_spaces(struct space *space)
{
	while (space) {
		struct space *older = space->older;
		struct base *base = space->base;

		if (base && !--base->references) {
			listing_put(base->pending);
			mapping_put(base->listed);
			mapping_put(base->rival);
			free(base);
		}
		mapping_put(space->history);
		free(space);
		space = older;
	}
}

static void forget(struct spaces *spaces, struct process **link)
{
	struct process *process = *link;

	*link = process->next;
	tdelete(process, &spaces->by_pid, compare_pids);
	free_spaces(process->newest);
	free(process);
}

void spaces_clear(struct spaces *spaces)
{
	while (spaces->processes)
		forget(spaces, &spaces->processes);
}

static struct process *find_process(const struct spaces *spaces, pid_t pid)
{
	struct process key = { .pid = pid };
	struct process **found = tfind(&key, &spaces->by_pid, compare_pids);

	return found ? *found : NULL;
}

static struct space *newest_space(const struct spaces *spaces, pid_t pid)
{
	struct process *process = find_process(spaces, pid);

	return process ? process->newest : NULL;
}

pid_t spaces_parent(const struct spaces *spaces, pid_t pid)
{
	const struct space *space = newest_space(spaces, pid);

	return space ? space->parent : 0;
}

static struct space *add_space(struct spaces *spaces, pid_t pid, uint64_t born)
{
	struct process *process = find_process(spaces, pid);
	struct space *space;

	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process)
			return NULL;
		process->pid = pid;
		if (!tsearch(process, &spaces->by_pid, compare_pids)) {
			free(process);
			return NULL;
		}
		process->next = spaces->processes;
		spaces->processes = process;
	}
	space = calloc(1, sizeof(*space));
	if (!space)
		return NULL;
	space->born = born;
	space->older = process->newest;
	process->newest = space;
	process->gone = false;
	return space;
}

/* For a process whose past we do not know. */
static struct space *add_unlisted_space(struct spaces *spaces, pid_t pid, uint64_t born)
{
	struct base *base = calloc(1, sizeof(*base));
	struct space *space = base ? add_space(spaces, pid, born) : NULL;

	if (!space) {
		free(base);
		return NULL;
	}
	*base = (struct base){ .references = 1, .polled = spaces->polled, .origin = pid };
	space->base = base;
	return space;
}

static struct space *current_space(struct spaces *spaces, pid_t pid)
{
	struct space *space = newest_space(spaces, pid);

	return space ? space : add_unlisted_space(spaces, pid, 0);
}

static bool apply_fork(struct spaces *spaces, const struct event *event)
{
	struct space *parent, *child;

	if (event->owner.parent <= 0)
		return add_unlisted_space(spaces, event->owner.pid, event->region.time);
	parent = current_space(spaces, event->owner.parent);
	child = parent ? add_space(spaces, event->owner.pid, event->region.time) : NULL;
	if (!child)
		return false;
	child->parent = event->owner.parent;
	child->history = mapping_get(parent->history);
	child->base = parent->base;
	if (child->base)
		child->base->references++;
	return true;
}

static bool apply_exec(struct spaces *spaces, const struct event *event)
{
	struct space *space = add_space(spaces, event->owner.pid, event->region.time);

	if (space && space->older)
		space->parent = space->older->parent;
	return space;
}

static bool apply_map(struct spaces *spaces, const struct event *event)
{
	struct space *space = current_space(spaces, event->owner.pid);
	const struct region *region = &event->region;

	if (!space)
		return false;
	/* A JIT makes these without end. They matter only where they hide a file. */
	if (!region_has_file(region)) {
		struct mapping *under = mapping_find(space->history, region->start, region->end,
						     ANY_TIME);

		if (!under && space->base)
			under = mapping_find(space->base->listed, region->start, region->end,
					     ANY_TIME);
		if (!under || (!region_has_file(&under->region) &&
			       under->region.start <= region->start &&
			       under->region.end >= region->end))
			return true;
	}
	if (space->history && space->history->length >= MAX_HISTORY)
		space = add_unlisted_space(spaces, event->owner.pid, region->time);
	return space && mapping_push(&space->history, region);
}

void spaces_apply(struct spaces *spaces, const struct event *event)
{
	if ((event->kind == EVENT_FORK && apply_fork(spaces, event)) ||
	    (event->kind == EVENT_EXEC && apply_exec(spaces, event)) ||
	    (event->kind == EVENT_MAP && apply_map(spaces, event)))
		return;
	/* With an event missing, any history may be wrong: list each process anew. */
	spaces_clear(spaces);
	spaces->known_since = event->region.time;
}

void spaces_advance(struct spaces *spaces, uint64_t now)
{
	struct process **link = &spaces->processes;

	spaces->now = now;
	if (now < spaces->swept + SWEEP_EVERY)
		return;
	while (*link) {
		struct process *process = *link;
		struct space *space = process->newest;

		if (process->gone) {
			forget(spaces, link);
			continue;
		}
		process->gone = kill(process->pid, 0) && errno == ESRCH;
		while (space && space->born > spaces->swept)
			space = space->older;
		if (space) {
			free_spaces(space->older);
			space->older = NULL;
		}
		link = &process->next;
	}
	spaces->swept = now;
}

/* The space of @pid, if it has not left @base behind by an exec. */
static struct space *space_on_base(const struct spaces *spaces, pid_t pid,
				   const struct base *base)
{
	struct space *space = newest_space(spaces, pid);

	return space && space->base == base ? space : NULL;
}

static void adopt_listing(struct spaces *spaces, struct base *base)
{
	struct listing *listing = base->pending;
	struct space *source = space_on_base(spaces, listing->owner.pid, base);

	if (source && listing->mappings) {
		mapping_put(base->rival);
		base->rival = base->polled ? base->listed : mapping_get(source->history);
		base->listed = listing->mappings;
		listing->mappings = NULL;
	} else if (source && !base->polled) {
		source->unlistable = true;
	}
	base->listed_at = listing->began;
	base->pending = NULL;
	listing_put(listing);
}

/* Returns false if there is no process left to list. */
static bool start_listing(struct spaces *spaces, struct space *space, const struct owner *owner)
{
	struct base *base = space->base;
	struct space *origin = space_on_base(spaces, base->origin, base);
	struct owner source = *owner;

	/* The origin tends to outlive the processes that it forks. */
	if (origin && origin != space && !origin->unlistable)
		source = (struct owner){ .pid = base->origin };
	else if (space->unlistable || space != newest_space(spaces, owner->pid))
		return false;
	if (!base->polled || spaces->hurry || spaces->now >= base->listed_at + POLL_EVERY)
		base->pending = listing_start(&source);
	return true;
}

static bool is_waiting_for_listing(struct spaces *spaces, struct space *space,
				   const struct owner *owner, uint64_t time)
{
	struct base *base = space->base;
	uint64_t ended = base->pending ? base->pending->ended : 0;

	/* Not before the events that came during it, such as an exec, are known. */
	if (ended && ended <= spaces->now)
		adopt_listing(spaces, base);
	if (base->polled ? base->listed_at >= time : !!base->listed)
		return false;
	if (!base->pending && !start_listing(spaces, space, owner))
		return false;
	if (base->pending && base->pending->began > time)
		time = base->pending->began;
	return spaces->now < time + (spaces->hurry ? PATIENCE_HURRIED : PATIENCE);
}

enum space_state spaces_find(struct spaces *spaces, struct owner *owner, uint64_t time,
			     const struct space **found)
{
	struct space *space;

	if (owner->pid <= 0 || time < spaces->known_since)
		return SPACE_UNKNOWN;
	space = current_space(spaces, owner->pid);
	while (space && space->born > time)
		space = space->older;
	if (!space)
		return SPACE_UNKNOWN;
	if (space->base && is_waiting_for_listing(spaces, space, owner, time))
		return SPACE_PENDING;
	owner->parent = space->parent;
	*found = space;
	return SPACE_READY;
}

static struct mapping *listed_mapping(const struct base *base, uint64_t address)
{
	struct mapping *listed = mapping_find(base->listed, address, address + 1, ANY_TIME);
	struct mapping *rival = mapping_find(base->rival, address, address + 1, ANY_TIME);

	/* An event has covered whatever was there before, and the listing may be later. */
	if (!base->polled)
		return rival ? NULL : listed;
	if (listed && rival)
		return regions_agree(&listed->region, &rival->region) ? listed : NULL;
	return listed ?: rival;
}

struct mapping *space_mapping(const struct space *space, uint64_t address, uint64_t time)
{
	struct mapping *mapping = mapping_find(space->history, address, address + 1, time);

	if (!mapping && space->base)
		mapping = listed_mapping(space->base, address);
	return mapping && region_has_file(&mapping->region) ? mapping : NULL;
}
