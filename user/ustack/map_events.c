// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "ustack/map_events.h"

#define RING_BYTES	(256U << 10)
#define CHECK_CPUS_EVERY NSEC_PER_SEC

/* Every kind of record ends with a timestamp, which is not declared here. */
struct perf_record {
	struct perf_event_header header;
	union {
		struct {
			uint32_t pid, parent, tid;
		} fork;
		struct {
			uint32_t pid, tid;
			uint64_t start, size, offset;
			uint32_t major, minor;
			uint64_t inode, generation;
			uint32_t protection, flags;
			char path[PATH_MAX + 2 * sizeof(uint64_t)];
		} map;
		uint32_t exec_pid;
	};
};

struct perf_ring {
	struct perf_event_mmap_page *page;	/* NULL for a CPU that is offline */
	int fd;
	uint64_t head;
	uint64_t next_time;
	uint64_t enabled;			/* time enabled, as of the last check */
};

struct map_events {
	uint64_t until;
	uint64_t checked;
	bool gap;
	struct perf_record record;
	int busy_count;
	struct perf_ring **busy;	/* those with a record in this batch */
	int count;
	struct perf_ring rings[];
};

static size_t mapped_size(void)
{
	return RING_BYTES + sysconf(_SC_PAGESIZE);
}

/* The ring is polled. Asking for wake-ups would slow down the tasks being watched. */
static bool open_ring(struct perf_ring *ring, int cpu)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.exclude_kernel = 1,
		.task = 1,
		.comm = 1,
		.comm_exec = 1,
		.mmap = 1,
		.mmap2 = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	int fd = syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct perf_event_mmap_page *page;

	if (fd < 0)
		return false;
	page = mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		close(fd);
		return false;
	}
	*ring = (struct perf_ring){ .page = page, .fd = fd };
	return true;
}

static void close_ring(struct perf_ring *ring)
{
	if (!ring->page)
		return;
	munmap(ring->page, mapped_size());
	close(ring->fd);
	ring->page = NULL;
}

void map_events_close(struct map_events *events)
{
	if (!events)
		return;
	for (int cpu = 0; cpu < events->count; cpu++)
		close_ring(&events->rings[cpu]);
	free(events->busy);
	free(events);
}

struct map_events *map_events_open(void)
{
	int count = get_nprocs_conf(), opened = 0, error = 0;
	struct map_events *events = calloc(1, sizeof(*events) + count * sizeof(struct perf_ring));

	if (!events)
		return NULL;
	events->count = count;
	events->checked = monotonic_now();
	events->busy = calloc(count, sizeof(struct perf_ring *));
	if (!events->busy)
		error = ENOMEM;
	for (int cpu = 0; cpu < count && !error; cpu++) {
		if (open_ring(&events->rings[cpu], cpu))
			opened++;
		else if (errno != ENODEV)
			error = errno;
	}
	if (opened && !error)
		return events;
	map_events_close(events);
	errno = error ? error : ENODEV;
	return NULL;
}

/*
 * Reopens the rings after CPU hotplug. A perf event stops permanently when its CPU
 * goes offline, and the only sign is that its "time enabled" no longer grows.
 */
static void follow_hotplug(struct map_events *events)
{
	for (int cpu = 0; cpu < events->count; cpu++) {
		struct perf_ring *ring = &events->rings[cpu];
		uint64_t values[2];

		if (ring->page && read(ring->fd, values, sizeof(values)) == sizeof(values) &&
		    values[1] != ring->enabled) {
			ring->enabled = values[1];
			continue;
		}
		events->gap |= !!ring->page;
		close_ring(ring);
		events->gap |= open_ring(ring, cpu);
	}
}

static void copy_out(const struct perf_ring *ring, uint64_t from, void *to, size_t size)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t at = from % RING_BYTES, first = size < RING_BYTES - at ? size : RING_BYTES - at;

	memcpy(to, data + at, first);
	memcpy((char *)to + first, data, size - first);
}

/* Whether the ring's next record belongs to this batch. */
static bool peek(const struct map_events *events, struct perf_ring *ring)
{
	uint64_t tail = ring->page->data_tail;
	struct perf_event_header header;

	if (tail == ring->head)
		return false;
	copy_out(ring, tail, &header, sizeof(header));
	copy_out(ring, tail + header.size - sizeof(uint64_t), &ring->next_time, sizeof(uint64_t));
	return ring->next_time <= events->until;
}

void map_events_begin(struct map_events *events, uint64_t time)
{
	if (time > events->checked + CHECK_CPUS_EVERY) {
		events->checked = time;
		follow_hotplug(events);
	}
	events->until = time;
	events->busy_count = 0;
	for (struct perf_ring *ring = events->rings; ring < events->rings + events->count; ring++) {
		if (!ring->page)
			continue;
		ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		if (peek(events, ring))
			events->busy[events->busy_count++] = ring;
	}
}

/* Moves the oldest record to events->record, and returns its time. */
static uint64_t take_oldest(struct map_events *events)
{
	struct perf_record *record = &events->record;
	struct perf_ring **oldest = events->busy, *ring;
	uint64_t tail, time;

	for (int i = 1; i < events->busy_count; i++)
		if (events->busy[i]->next_time < (*oldest)->next_time)
			oldest = &events->busy[i];
	ring = *oldest;
	time = ring->next_time;
	tail = ring->page->data_tail;
	copy_out(ring, tail, record, sizeof(record->header));
	copy_out(ring, tail, record,
		 record->header.size < sizeof(*record) ? record->header.size : sizeof(*record));
	__atomic_store_n(&ring->page->data_tail, tail + record->header.size, __ATOMIC_SEQ_CST);
	/*
	 * Assume that a nearly full ring has lost records. The kernel sends
	 * PERF_RECORD_LOST only with the next record that fits, which may be much
	 * later.
	 */
	if (__atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST) - tail >
	    RING_BYTES - sizeof(*record))
		events->gap = true;
	if (!peek(events, ring))
		*oldest = events->busy[--events->busy_count];
	return time;
}

static bool decode(const struct perf_record *record, struct map_event *event)
{
	switch (record->header.type) {
	case PERF_RECORD_FORK:
		event->kind = EVENT_FORK;
		event->task.pid = record->fork.pid;
		event->task.parent = record->fork.parent;
		return record->fork.pid == record->fork.tid;
	case PERF_RECORD_COMM:
		event->kind = EVENT_EXEC;
		event->task.pid = record->exec_pid;
		return record->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_MMAP2:
		event->kind = EVENT_MAP;
		event->task.pid = record->map.pid;
		event->task.tid = record->map.tid;
		event->region.start = record->map.start;
		event->region.end = record->map.start + record->map.size;
		event->region.path = record->map.path;
		event->region.offset = record->map.inode ? record->map.offset : 0;
		event->region.file.device = makedev(record->map.major, record->map.minor);
		event->region.file.inode = record->map.inode;
		event->region.generation = (uint32_t)record->map.generation;
		return true;
	default:
		return false;
	}
}

bool map_events_next(struct map_events *events, struct map_event *event)
{
	while (events->busy_count) {
		*event = (struct map_event){ .region.time = take_oldest(events) };
		/* A task outside our pid namespace has id 0. */
		if (decode(&events->record, event) && event->task.pid > 0)
			return true;
	}
	if (!events->gap)
		return false;
	events->gap = false;
	*event = (struct map_event){ .kind = EVENT_GAP, .region.time = monotonic_now() };
	return true;
}
