/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each process had mapped, and when. Events tell of all that is mapped
 * during a capture; what was there before comes from one listing. On a host that
 * refuses events, a sample is judged by the listings on either side of it.
 * For one thread.
 */
#ifndef LOCKMON_USTACK_SPACES_H
#define LOCKMON_USTACK_SPACES_H

#include "ustack/events.h"

struct process;
struct space;

struct spaces {
	bool polled;		/* there are no events */
	bool hurry;		/* a report is waiting */
	uint64_t now;		/* every event up to here has been applied */
	uint64_t known_since;
	uint64_t swept;
	void *by_pid;		/* for tsearch() */
	struct process *processes;
};

enum space_state {
	SPACE_READY,
	SPACE_UNKNOWN,
	SPACE_PENDING,		/* ask again */
};

void spaces_apply(struct spaces *spaces, const struct event *event);
/* Declares the events up to @now applied, and forgets processes that are long gone. */
void spaces_advance(struct spaces *spaces, uint64_t now);
void spaces_clear(struct spaces *spaces);

/* The process that forked @pid, or 0. */
pid_t spaces_parent(const struct spaces *spaces, pid_t pid);

/*
 * Finds the address space that @owner had at @time, and fills in its parent.
 * The result lasts until the next call that is given @spaces.
 */
enum space_state spaces_find(struct spaces *spaces, struct owner *owner, uint64_t time,
			     const struct space **found);

/* Returns the file mapping that held @address at @time, or NULL. */
struct mapping *space_mapping(const struct space *space, uint64_t address, uint64_t time);

#endif
