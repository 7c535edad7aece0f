// SPDX-License-Identifier: GPL-2.0
#include "query/waiters.h"

#include "kernel/capture.h"
#include "kernel/storage.h"
#include "model/culprit.h"

/* Reading the list of mounts takes this lock. */
#define MOUNTS_LOCK "namespace_sem"

struct reader {
	struct session *session;
	struct snapshot *snapshot;
	bool mounts_are_stuck;
	bool wants_mounts;
	uint32_t device;	/* the last one that was asked about */
	const char *mount;
};

static void on_waiter(void *context, const struct waiter *waiter)
{
	struct reader *reader = context;

	reader->mounts_are_stuck |= waiter->key.lock == intern(MOUNTS_LOCK);
	snapshot_add_waiter(reader->snapshot, waiter);
}

static const char *name_lock(void *context, enum lockmon_label_kind kind, uint64_t value)
{
	return session_name_lock(((struct reader *)context)->session, kind, value);
}

static const char *note_mount_wanted(void *context, uint32_t device)
{
	((struct reader *)context)->wants_mounts = true;
	return NULL;
}

static const char *name_mount(void *context, uint32_t device)
{
	struct reader *reader = context;

	if (device != reader->device)
		reader->mount = storage_mount_point(device);
	reader->device = device;
	return reader->mount;
}

int waiters_read(struct session *session, const char *name, struct snapshot *snapshot)
{
	struct reader reader = { .session = session, .snapshot = snapshot };
	struct read_callbacks callbacks = {
		.waiter = on_waiter, .name_lock = name_lock, .name_mount = note_mount_wanted,
		.context = &reader,
	};
	struct capture scan;

	if (capture_scan(&session->link, name, &callbacks, &scan))
		return -1;
	/* Only now is it known to be safe to look up a frozen file system's mount point. */
	if (reader.wants_mounts && !reader.mounts_are_stuck) {
		snapshot->waiter_count = 0;
		callbacks.name_mount = name_mount;
		if (capture_scan(&session->link, name, &callbacks, &scan))
			return -1;
	}
	skipped_merge(&snapshot->skipped, &scan.info.skipped);
	snapshot->has_waiters = true;
	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		if (waiter_is_stuck(&snapshot->waiters[i])) {
			snapshot->origin.suspended = storage_suspended();
			break;
		}
	}
	return 0;
}

void waiters_filter_found(const struct query *query, struct snapshot *snapshot)
{
	/* A command's capture has seen all of that command's waits begin. */
	filter_found_waiters(query->only_command && query->command ? NULL : &query->filter,
			     ~query->late_filters, snapshot);
}
