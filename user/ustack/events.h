/* SPDX-License-Identifier: GPL-2.0 */
/* Every fork, exec and executable mapping on the host, from a dummy perf event on each CPU. */
#ifndef LOCKMON_USTACK_EVENTS_H
#define LOCKMON_USTACK_EVENTS_H

#include "ustack/mapping.h"

enum event_kind {
	EVENT_FORK,
	EVENT_EXEC,
	EVENT_MAP,
	EVENT_GAP,	/* some went unreported */
};

struct event {
	enum event_kind kind;
	struct owner owner;
	struct region region;	/* but for EVENT_MAP, only its time */
};

struct events;

/* Returns NULL with errno. */
struct events *events_open(void);
void events_close(struct events *events);

/*
 * Events come in batches, oldest first. One that ends at @time, which must have
 * passed, holds all that a task had done by then. A path lasts until the next call.
 */
void events_begin(struct events *events, uint64_t time);
bool events_next(struct events *events, struct event *event);

#endif
