// SPDX-License-Identifier: GPL-2.0
#include "kernel/capture.h"

#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include <linux/genetlink.h>

#include "util/clock.h"
#include "util/error.h"

/* Room for the headers, a name and every fixed-size attribute. */
#define SMALL_REQUEST 512

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* Adds @name to @request, sends it, and turns a failure into an error message. */
static int exchange(struct link *link, struct nlmsghdr *request, const char *name,
		    link_reader reader, void *context)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(request);
	int error;

	if (name) {
		if (!*name || strlen(name) >= LOCKMON_MAX_NAME ||
		    name[strspn(name, NAME_CHARACTERS)]) {
			fail("'%s' cannot name a capture: use up to %d letters, digits, '_', '-' or '.'",
			     name, LOCKMON_MAX_NAME - 1);
			return -EINVAL;
		}
		mnl_attr_put_strz(request, LOCKMON_A_NAME, name);
	}
	error = link_exchange(link, request, reader, context);
	/* For START, ENOENT means that a filter names something missing. The module says what. */
	if (name && error == -ENOENT && header->cmd != LOCKMON_CMD_START)
		fail("no capture named '%s' is running; 'lockmon status' lists those that are", name);
	else if (name && error == -EEXIST)
		fail("a capture named '%s' is running already; 'lockmon stop %s' ends it", name, name);
	else if (error)
		fail("%s", link->message);
	return error;
}

static void put_number(struct nlmsghdr *request, enum lockmon_attr type, uint32_t value)
{
	if (value)
		mnl_attr_put_u32(request, type, value);
}

static void put_array(struct nlmsghdr *request, enum lockmon_attr type, const void *items,
		      size_t size)
{
	if (size)
		mnl_attr_put(request, type, size, items);
}

static void put_spec(struct nlmsghdr *request, const struct capture_spec *spec)
{
	mnl_attr_put_u64(request, LOCKMON_A_DIMS, dims_to_protocol(spec->dims));
	put_number(request, LOCKMON_A_DEPTH, spec->depth);
	put_number(request, LOCKMON_A_ROWS, spec->rows);
	put_number(request, LOCKMON_A_PROBE, spec->probe);
	if (spec->types)
		mnl_attr_put_u64(request, LOCKMON_A_TYPES, spec->types);
	if (spec->events_only)
		mnl_attr_put(request, LOCKMON_A_EVENTS_ONLY, 0, "");
	if (spec->retest)
		mnl_attr_put(request, LOCKMON_A_RETEST, 0, "");
	if (spec->threshold)
		mnl_attr_put_u64(request, LOCKMON_A_THRESHOLD, spec->threshold);
	if (spec->min_wait)
		mnl_attr_put_u64(request, LOCKMON_A_MIN_WAIT, spec->min_wait);
	put_array(request, LOCKMON_A_CPUS, spec->cpus.items, spec->cpus.count * sizeof(uint32_t));
	put_array(request, LOCKMON_A_PIDS, spec->pids.items, spec->pids.count * sizeof(uint32_t));
	put_array(request, LOCKMON_A_TIDS, spec->tids.items, spec->tids.count * sizeof(uint32_t));
	put_array(request, LOCKMON_A_CGROUPS, spec->cgroups,
		  spec->cgroup_count * sizeof(*spec->cgroups));
	put_array(request, LOCKMON_A_SUBPATHS, spec->subpaths, spec->subpaths_size);
	put_array(request, LOCKMON_A_RANGES, spec->ranges,
		  spec->range_count * sizeof(*spec->ranges));
	put_array(request, LOCKMON_A_CLASSES, spec->classes, spec->classes_size);
	put_array(request, LOCKMON_A_DELAYS, spec->delays,
		  spec->delay_count * sizeof(*spec->delays));
	put_array(request, LOCKMON_A_NOTE, spec->note, spec->note_size);
}

static const char *read_started(const struct nlmsghdr *reply, void *context)
{
	return decode_capture(context, reply);
}

int capture_start(struct link *link, const char *name, const struct capture_spec *spec,
		  struct capture *started)
{
	size_t ids = spec->cpus.count + spec->pids.count + spec->tids.count;
	struct nlmsghdr *request;
	char *buffer;
	int error;

	if (MAX(spec->pids.count, spec->tids.count) > LOCKMON_MAX_IDS) {
		fail("-p and --tid take at most %d ids each", LOCKMON_MAX_IDS);
		return -E2BIG;
	}
	buffer = xcalloc(1, SMALL_REQUEST + sizeof(*spec) + ids * sizeof(uint32_t));
	request = link_begin(link, buffer, LOCKMON_CMD_START);
	put_spec(request, spec);
	error = exchange(link, request, name, read_started, started);
	free(buffer);
	return error;
}

int capture_stop(struct link *link, const char *name)
{
	alignas(struct nlmsghdr) char buffer[SMALL_REQUEST] = {};

	return exchange(link, link_begin(link, buffer, LOCKMON_CMD_STOP), name, NULL, NULL);
}

static const char *read_record(const struct nlmsghdr *reply, void *context)
{
	return decode_record(context, reply);
}

static int read_records(struct link *link, struct nlmsghdr *request, const char *name,
			const struct read_callbacks *callbacks, struct capture *capture)
{
	struct decoder decoder = {
		.callbacks = callbacks, .capture = capture, .epoch = monotonic_epoch()
	};
	int error;

	if (link->wants_ids)
		mnl_attr_put(request, LOCKMON_A_WANT_IDS, 0, "");
	error = exchange(link, request, name, read_record, &decoder);
	if (!error && !decoder.begun) {
		fail("the module's reply is empty");
		error = -EPROTO;
	}
	decoder_release(&decoder);
	return error;
}

int capture_read(struct link *link, const char *name, uint32_t flags,
		 const struct read_callbacks *callbacks, struct capture *capture)
{
	alignas(struct nlmsghdr) char buffer[SMALL_REQUEST] = {};
	struct nlmsghdr *request = link_begin(link, buffer, LOCKMON_CMD_READ);

	mnl_attr_put_u32(request, LOCKMON_A_READ_FLAGS, flags);
	return read_records(link, request, name, callbacks, capture);
}

int capture_scan(struct link *link, const char *name, const struct read_callbacks *callbacks,
		 struct capture *scan)
{
	alignas(struct nlmsghdr) char buffer[SMALL_REQUEST] = {};

	return read_records(link, link_begin(link, buffer, LOCKMON_CMD_SCAN), name, callbacks, scan);
}

int capture_stalls(struct link *link, const char *name, const struct read_callbacks *callbacks,
		   struct capture *capture)
{
	alignas(struct nlmsghdr) char buffer[SMALL_REQUEST] = {};

	return read_records(link, link_begin(link, buffer, LOCKMON_CMD_STALLS), name, callbacks,
			    capture);
}

static const char *read_news(const struct nlmsghdr *reply, void *context)
{
	*(bool *)context = true;
	return NULL;
}

int capture_await(struct link *link, uint64_t since)
{
	alignas(struct nlmsghdr) char buffer[SMALL_REQUEST] = {};
	struct nlmsghdr *request = link_begin(link, buffer, LOCKMON_CMD_AWAIT);
	bool has_news = false;

	mnl_attr_put_u64(request, LOCKMON_A_SINCE, since);
	return exchange(link, request, NULL, read_news, &has_news) ?: has_news;
}

static const char *read_listed(const struct nlmsghdr *reply, void *context)
{
	struct capture_list *list = context;

	if (list->count == ARRAY_SIZE(list->items))
		return "the module listed too many captures";
	return decode_capture(&list->items[list->count++], reply);
}

int capture_list(struct link *link, struct capture_list *list)
{
	alignas(struct nlmsghdr) char buffer[SMALL_REQUEST] = {};

	list->count = 0;
	return exchange(link, link_begin(link, buffer, LOCKMON_CMD_STATUS), NULL, read_listed,
			list);
}
