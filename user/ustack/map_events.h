/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reports every fork, exec and executable mapping on the host, using a dummy perf
 * event on each CPU. There is no locking: once opened, only the unwinding thread may
 * use it.
 */
#ifndef LOCKMON_USTACK_MAP_EVENTS_H
#define LOCKMON_USTACK_MAP_EVENTS_H

#include "ustack/mapping.h"

enum map_event_kind {
	EVENT_FORK,
	EVENT_EXEC,
	EVENT_MAP,
	EVENT_GAP,	/* some events were lost */
};

struct map_event {
	enum map_event_kind kind;
	struct task_ids task;
	struct region region;	/* only the time is set, except for EVENT_MAP */
};

struct map_events;

/* Returns NULL and sets errno on failure. */
struct map_events *map_events_open(void);
void map_events_close(struct map_events *events);

/*
 * map_events_begin() starts a batch of all events up to @time, which must not be in
 * the future. map_events_next() returns them oldest first, then false. The path in an
 * event is valid until the next call.
 */
void map_events_begin(struct map_events *events, uint64_t time);
bool map_events_next(struct map_events *events, struct map_event *event);

#endif
