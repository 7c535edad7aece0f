/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracks what each process had mapped, and when. Perf events report everything that is
 * mapped during a capture. Earlier mappings come from one scan of /proc/PID/maps. If
 * the host refuses perf events, that file is polled instead, and a sample is unwound
 * with the scans just before and after it.
 *
 * Only the unwinding thread may use this. There is no locking.
 */
#ifndef LOCKMON_USTACK_ADDR_SPACE_H
#define LOCKMON_USTACK_ADDR_SPACE_H

#include "ustack/map_events.h"

struct tracked_process;
struct addr_space;

struct process_table {
	bool polled;		/* perf events are unavailable */
	bool flushing;		/* a report is waiting, so use short timeouts */
	uint64_t now;		/* every event up to here has been applied */
	uint64_t known_since;
	uint64_t swept;
	void *by_pid;		/* for tsearch() */
	struct tracked_process *processes;
};

enum addr_space_state {
	SPACE_READY,
	SPACE_UNKNOWN,
	SPACE_PENDING,		/* waiting for a scan: try again later */
};

void process_table_apply(struct process_table *table, const struct map_event *event);
/* Records that all events up to @now are applied, and frees processes that have long exited. */
void process_table_advance(struct process_table *table, uint64_t now);
void process_table_clear(struct process_table *table);

/* The process that forked @pid, or 0. */
pid_t process_table_parent(const struct process_table *table, pid_t pid);

/*
 * Finds the address space that @task had at @time, and fills in @task->parent. The
 * result is valid until the next call on @table.
 */
enum addr_space_state addr_space_find(struct process_table *table, struct task_ids *task,
				      uint64_t time, const struct addr_space **found);

/* Returns the file mapping that held @address at @time, or NULL. */
struct mapping *addr_space_mapping(const struct addr_space *space, uint64_t address, uint64_t time);

#endif
