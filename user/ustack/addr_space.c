// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>

#include "ustack/addr_space.h"
#include "ustack/proc_maps.h"

/* An address space is kept at least this long after its process, for samples still queued. */
#define SWEEP_EVERY	(5 * NSEC_PER_SEC)
#define POLL_EVERY	(250 * NSEC_PER_MSEC)
/* How long a sample waits for a scan: normally, and when a report is waiting. */
#define SCAN_TIMEOUT	(60 * NSEC_PER_SEC)
#define FLUSH_SCAN_TIMEOUT NSEC_PER_SEC
#define MAX_HISTORY	16384
#define ANY_TIME	UINT64_MAX

/* Mappings that no event reported, which come from a scan. Forked children share them. */
struct initial_maps {
	unsigned int references;
	bool polled;
	pid_t origin;		/* the first process that had them */
	struct maps_scan *pending;
	uint64_t scanned_at;
	struct mapping *scanned;
	/*
	 * Mappings that can make @scanned unreliable at an address: the previous scan
	 * when polling, and otherwise those from events, which the scan may already
	 * include.
	 */
	struct mapping *conflicts;
};

/* The address space of one process, from a fork or exec until the next exec. */
struct addr_space {
	uint64_t created;	/* 0 if it was created before the capture */
	pid_t parent;
	bool scan_failed;
	struct mapping *history;
	struct initial_maps *initial;	/* NULL after an exec: the history is complete */
	struct addr_space *older;
};

struct tracked_process {
	pid_t pid;
	bool gone;
	struct addr_space *newest;
	struct tracked_process *next;
};

static int compare_pids(const void *left, const void *right)
{
	const struct tracked_process *a = left, *b = right;

	return a->pid - b->pid;
}

static void free_spaces(struct addr_space *space)
{
	while (space) {
		struct addr_space *older = space->older;
		struct initial_maps *initial = space->initial;

		if (initial && !--initial->references) {
			maps_scan_put(initial->pending);
			mapping_put(initial->scanned);
			mapping_put(initial->conflicts);
			free(initial);
		}
		mapping_put(space->history);
		free(space);
		space = older;
	}
}

static void forget(struct process_table *table, struct tracked_process **link)
{
	struct tracked_process *process = *link;

	*link = process->next;
	tdelete(process, &table->by_pid, compare_pids);
	free_spaces(process->newest);
	free(process);
}

void process_table_clear(struct process_table *table)
{
	while (table->processes)
		forget(table, &table->processes);
}

static struct tracked_process *find_process(const struct process_table *table, pid_t pid)
{
	struct tracked_process key = { .pid = pid };
	struct tracked_process **found = tfind(&key, &table->by_pid, compare_pids);

	return found ? *found : NULL;
}

static struct addr_space *newest_space(const struct process_table *table, pid_t pid)
{
	struct tracked_process *process = find_process(table, pid);

	return process ? process->newest : NULL;
}

pid_t process_table_parent(const struct process_table *table, pid_t pid)
{
	const struct addr_space *space = newest_space(table, pid);

	return space ? space->parent : 0;
}

static struct addr_space *add_space(struct process_table *table, pid_t pid, uint64_t created)
{
	struct tracked_process *process = find_process(table, pid);
	struct addr_space *space;

	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process)
			return NULL;
		process->pid = pid;
		if (!tsearch(process, &table->by_pid, compare_pids)) {
			free(process);
			return NULL;
		}
		process->next = table->processes;
		table->processes = process;
	}
	space = calloc(1, sizeof(*space));
	if (!space)
		return NULL;
	space->created = created;
	space->older = process->newest;
	process->newest = space;
	process->gone = false;
	return space;
}

/* For a process whose earlier mappings are unknown, and will need a scan. */
static struct addr_space *add_unscanned_space(struct process_table *table, pid_t pid,
					      uint64_t created)
{
	struct initial_maps *initial = calloc(1, sizeof(*initial));
	struct addr_space *space = initial ? add_space(table, pid, created) : NULL;

	if (!space) {
		free(initial);
		return NULL;
	}
	*initial = (struct initial_maps){ .references = 1, .polled = table->polled, .origin = pid };
	space->initial = initial;
	return space;
}

static struct addr_space *current_space(struct process_table *table, pid_t pid)
{
	struct addr_space *space = newest_space(table, pid);

	return space ? space : add_unscanned_space(table, pid, 0);
}

static bool apply_fork(struct process_table *table, const struct map_event *event)
{
	struct addr_space *parent, *child;

	if (event->task.parent <= 0)
		return add_unscanned_space(table, event->task.pid, event->region.time);
	parent = current_space(table, event->task.parent);
	child = parent ? add_space(table, event->task.pid, event->region.time) : NULL;
	if (!child)
		return false;
	child->parent = event->task.parent;
	child->history = mapping_get(parent->history);
	child->initial = parent->initial;
	if (child->initial)
		child->initial->references++;
	return true;
}

static bool apply_exec(struct process_table *table, const struct map_event *event)
{
	struct addr_space *space = add_space(table, event->task.pid, event->region.time);

	if (space && space->older)
		space->parent = space->older->parent;
	return space;
}

static bool apply_map(struct process_table *table, const struct map_event *event)
{
	struct addr_space *space = current_space(table, event->task.pid);
	const struct region *region = &event->region;

	if (!space)
		return false;
	/* A JIT makes endless anonymous mappings. Keep only those that replace a file. */
	if (!region_has_file(region)) {
		struct mapping *under = mapping_find(space->history, region->start, region->end,
						     ANY_TIME);

		if (!under && space->initial)
			under = mapping_find(space->initial->scanned, region->start, region->end,
					     ANY_TIME);
		if (!under || (!region_has_file(&under->region) &&
			       under->region.start <= region->start &&
			       under->region.end >= region->end))
			return true;
	}
	if (space->history && space->history->length >= MAX_HISTORY)
		space = add_unscanned_space(table, event->task.pid, region->time);
	return space && mapping_push(&space->history, region);
}

void process_table_apply(struct process_table *table, const struct map_event *event)
{
	if ((event->kind == EVENT_FORK && apply_fork(table, event)) ||
	    (event->kind == EVENT_EXEC && apply_exec(table, event)) ||
	    (event->kind == EVENT_MAP && apply_map(table, event)))
		return;
	/* An event was lost, so any history may be wrong. Start again with new scans. */
	process_table_clear(table);
	table->known_since = event->region.time;
}

void process_table_advance(struct process_table *table, uint64_t now)
{
	struct tracked_process **link = &table->processes;

	table->now = now;
	if (now < table->swept + SWEEP_EVERY)
		return;
	while (*link) {
		struct tracked_process *process = *link;
		struct addr_space *space = process->newest;

		if (process->gone) {
			forget(table, link);
			continue;
		}
		process->gone = kill(process->pid, 0) && errno == ESRCH;
		while (space && space->created > table->swept)
			space = space->older;
		if (space) {
			free_spaces(space->older);
			space->older = NULL;
		}
		link = &process->next;
	}
	table->swept = now;
}

/* Returns @pid's address space if it still uses @initial, which it does not after an exec. */
static struct addr_space *space_using(const struct process_table *table, pid_t pid,
				      const struct initial_maps *initial)
{
	struct addr_space *space = newest_space(table, pid);

	return space && space->initial == initial ? space : NULL;
}

static void use_scan(struct process_table *table, struct initial_maps *initial)
{
	struct maps_scan *scan = initial->pending;
	struct addr_space *source = space_using(table, scan->task.pid, initial);

	if (source && scan->mappings) {
		mapping_put(initial->conflicts);
		initial->conflicts = initial->polled ? initial->scanned :
						       mapping_get(source->history);
		initial->scanned = scan->mappings;
		scan->mappings = NULL;
	} else if (source && !initial->polled) {
		source->scan_failed = true;
	}
	initial->scanned_at = scan->began;
	initial->pending = NULL;
	maps_scan_put(scan);
}

/* Returns false if no process is left that has these mappings. */
static bool start_scan(struct process_table *table, struct addr_space *space,
		       const struct task_ids *task)
{
	struct initial_maps *initial = space->initial;
	struct addr_space *origin = space_using(table, initial->origin, initial);
	struct task_ids source = *task;

	/* Prefer to scan the original process, which tends to outlive its children. */
	if (origin && origin != space && !origin->scan_failed)
		source = (struct task_ids){ .pid = initial->origin };
	else if (space->scan_failed || space != newest_space(table, task->pid))
		return false;
	if (!initial->polled || table->flushing || table->now >= initial->scanned_at + POLL_EVERY)
		initial->pending = maps_scan_start(&source);
	return true;
}

static bool is_waiting_for_scan(struct process_table *table, struct addr_space *space,
				const struct task_ids *task, uint64_t time)
{
	struct initial_maps *initial = space->initial;
	uint64_t ended = initial->pending ? initial->pending->ended : 0;

	/* Use a scan only after applying the events that overlapped it, such as an exec. */
	if (ended && ended <= table->now)
		use_scan(table, initial);
	if (initial->polled ? initial->scanned_at >= time : !!initial->scanned)
		return false;
	if (!initial->pending && !start_scan(table, space, task))
		return false;
	if (initial->pending && initial->pending->began > time)
		time = initial->pending->began;
	return table->now < time + (table->flushing ? FLUSH_SCAN_TIMEOUT : SCAN_TIMEOUT);
}

enum addr_space_state addr_space_find(struct process_table *table, struct task_ids *task,
				      uint64_t time, const struct addr_space **found)
{
	struct addr_space *space;

	if (task->pid <= 0 || time < table->known_since)
		return SPACE_UNKNOWN;
	space = current_space(table, task->pid);
	while (space && space->created > time)
		space = space->older;
	if (!space)
		return SPACE_UNKNOWN;
	if (space->initial && is_waiting_for_scan(table, space, task, time))
		return SPACE_PENDING;
	task->parent = space->parent;
	*found = space;
	return SPACE_READY;
}

static struct mapping *scanned_mapping(const struct initial_maps *initial, uint64_t address)
{
	struct mapping *scanned = mapping_find(initial->scanned, address, address + 1, ANY_TIME);
	struct mapping *other = mapping_find(initial->conflicts, address, address + 1, ANY_TIME);

	/* If an event remapped this address, the scan may show the later mapping. */
	if (!initial->polled)
		return other ? NULL : scanned;
	if (scanned && other)
		return regions_agree(&scanned->region, &other->region) ? scanned : NULL;
	return scanned ?: other;
}

struct mapping *addr_space_mapping(const struct addr_space *space, uint64_t address, uint64_t time)
{
	struct mapping *mapping = mapping_find(space->history, address, address + 1, time);

	if (!mapping && space->initial)
		mapping = scanned_mapping(space->initial, address);
	return mapping && region_has_file(&mapping->region) ? mapping : NULL;
}
