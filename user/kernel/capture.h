/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests about captures. A NULL name means the link's own temporary capture.
 * Each returns 0, or records an error and returns a negative errno.
 */
#ifndef LOCKMON_KERNEL_CAPTURE_H
#define LOCKMON_KERNEL_CAPTURE_H

#include "kernel/decode.h"
#include "kernel/link.h"
#include "model/filter.h"

#define CAPTURE_CLASSES_SIZE 4096
#define CAPTURE_SUBPATHS_SIZE 16384

/* The settings for a new capture. It borrows the id lists. A zero field is not sent. */
struct capture_spec {
	uint32_t dims;			/* a set of enum dim */
	uint32_t depth;
	uint32_t rows;
	uint32_t probe;
	uint32_t types;
	bool retest;
	bool events_only;
	uint64_t min_wait;
	uint64_t threshold;
	struct id_list cpus;
	struct id_list pids;
	struct id_list tids;
	uint64_t cgroups[LOCKMON_MAX_TERMS];
	size_t cgroup_count;
	char subpaths[CAPTURE_SUBPATHS_SIZE];
	size_t subpaths_size;
	struct lockmon_range ranges[LOCKMON_MAX_TERMS];
	size_t range_count;
	char classes[CAPTURE_CLASSES_SIZE];
	size_t classes_size;
	struct lockmon_delay delays[LOCKMON_MAX_TERMS];
	size_t delay_count;
	char note[LOCKMON_MAX_NOTE];
	size_t note_size;
};

int capture_start(struct link *link, const char *name, const struct capture_spec *spec,
		  struct capture *started);
/* -ENOENT, here and from capture_read(), means that no such capture is running. */
int capture_stop(struct link *link, const char *name);
/* @flags are LOCKMON_READ_*. */
int capture_read(struct link *link, const char *name, uint32_t flags,
		 const struct read_callbacks *callbacks, struct capture *capture);
/* Lists the waits in progress on the whole host. The capture @name need not be running. */
int capture_scan(struct link *link, const char *name, const struct read_callbacks *callbacks,
		 struct capture *scan);
int capture_stalls(struct link *link, const char *name, const struct read_callbacks *callbacks,
		   struct capture *capture);
/*
 * Returns 1 if any capture has had news of a stall @since that moment. If it returns 0, the
 * link's socket becomes readable once there is some; call this again after any other request.
 */
int capture_await(struct link *link, uint64_t since);

struct capture_list {
	struct capture items[LOCKMON_MAX_CAPTURES];
	size_t count;
};

int capture_list(struct link *link, struct capture_list *list);

#endif
