// SPDX-License-Identifier: GPL-2.0
/* Parses and prints filters. filter_apply.c applies them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "model/type.h"
#include "util/error.h"
#include "util/parse.h"

#define MAX_CPU		8191
#define MAX_PID		4194304

typedef int (*add_item_fn)(struct filter *filter, char *item);

static int add_items(struct filter *filter, const char *list, add_item_fn add)
{
	struct string_list items = {};
	int err = string_list_split(&items, list);

	for (size_t i = 0; !err && i < items.count; i++)
		err = add(filter, items.items[i]);
	string_list_release(&items);
	return err;
}

static int add_cpu_range(struct filter *filter, char *item)
{
	char *dash = strchr(item + 1, '-');
	uint64_t first, last;

	if (dash)
		*dash = '\0';
	if (parse_number(item, 0, MAX_CPU, &first) ||
	    parse_number(dash ? dash + 1 : item, first, MAX_CPU, &last))
		return -1;
	while (first <= last)
		id_list_add(&filter->cpus, (uint32_t)first++);
	return 0;
}

static int add_id(struct id_list *list, const char *item)
{
	uint64_t id;

	if (parse_number(item, 1, MAX_PID, &id))
		return -1;
	id_list_add(list, (uint32_t)id);
	if (list->count > LIST_MAX_ITEMS)
		return fail("a list takes at most %d items", LIST_MAX_ITEMS);
	return 0;
}

static int add_pid(struct filter *filter, char *item)
{
	return add_id(&filter->pids, item);
}

static int add_tid(struct filter *filter, char *item)
{
	return add_id(&filter->tids, item);
}

bool cgroup_contains(const char *ancestor, const char *cgroup)
{
	size_t length = strcmp(ancestor, "/") ? strlen(ancestor) : 0;

	return !strncmp(cgroup, ancestor, length) && (!cgroup[length] || cgroup[length] == '/');
}

/* Normalises "a/b", "/a//b/" and "/sys/fs/cgroup/a/b" to "/a/b". */
static int add_cgroup(struct filter *filter, char *item)
{
	static const char *const mounts[] = {
		"/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/systemd", "/sys/fs/cgroup/unified",
		"/sys/fs/cgroup",
	};
	char *path = xcalloc(strlen(item) + 2, 1), *end = path;
	const char *start = path;

	while (item) {
		const char *part = strsep(&item, "/");

		if (!strcmp(part, "..")) {
			free(path);
			return fail("give a cgroup's path without '..'");
		}
		if (*part && strcmp(part, ".") != 0)
			end = stpcpy(stpcpy(end, "/"), part);
	}
	for (size_t i = 0; i < ARRAY_SIZE(mounts) && start == path; i++) {
		if (cgroup_contains(mounts[i], path))
			start += strlen(mounts[i]);
	}
	string_list_add(&filter->cgroups, *start ? start : "/");
	free(path);
	return 0;
}

static int add_type(struct filter *filter, char *item)
{
	const uint32_t mutex = BIT(LOCKMON_TYPE_MUTEX);
	uint32_t types = types_named(item);
	char known[TYPES_TEXT_SIZE];
	enum part part = PART_WHOLE;

	if (keyword_is(item, "mutex:spin") || keyword_is(item, "mutex-spin"))
		part = PART_SPIN;
	else if (keyword_is(item, "mutex:sleep") || keyword_is(item, "mutex-sleep"))
		part = PART_SLEEP;
	else if (!types && !strncasecmp(item, "blocked", strlen("blocked")))
		return fail("unknown type '%s'; choose from blocked, %s, blocked:misc", item,
			    types_list(known, TYPES_BLOCKED & ~BIT(LOCKMON_TYPE_BLOCKED_MISC)));
	else if (!types)
		return fail("unknown lock type '%s'; choose from %s, mutex:spin, mutex:sleep, locks, blocked, all",
			    item, types_list(known, TYPES_KNOWN & TYPES_LOCKS));
	if (part != PART_WHOLE || types == mutex) {
		/* Asking for both mutex:spin and mutex:sleep means the whole wait. */
		filter->mutex_part = filter->types & mutex && filter->mutex_part != part ?
				     PART_WHOLE : part;
		types = mutex;
	}
	filter->types |= types;
	return 0;
}

int filter_add_cpus(struct filter *filter, const char *list)
{
	return add_items(filter, list, add_cpu_range);
}

int filter_add_pids(struct filter *filter, const char *list)
{
	return add_items(filter, list, add_pid);
}

int filter_add_tids(struct filter *filter, const char *list)
{
	return add_items(filter, list, add_tid);
}

int filter_add_cgroups(struct filter *filter, const char *list)
{
	return add_items(filter, list, add_cgroup);
}

int filter_add_types(struct filter *filter, const char *list)
{
	return add_items(filter, list, add_type);
}

int filter_add_locks(struct filter *filter, const char *list)
{
	return string_list_split(&filter->locks, list);
}

int filter_add_symbols(struct filter *filter, const char *list)
{
	return string_list_split(&filter->symbols, list);
}

void filter_release(struct filter *filter)
{
	free(filter->cpus.items);
	free(filter->pids.items);
	free(filter->tids.items);
	string_list_release(&filter->cgroups);
	string_list_release(&filter->locks);
	string_list_release(&filter->symbols);
	*filter = (struct filter){};
}

uint32_t filter_given(const struct filter *filter)
{
	return (filter->cpus.count ? FILTER_CPUS : 0) |
	       (filter->pids.count || filter->tids.count ? FILTER_TASKS : 0) |
	       (filter->cgroups.count ? FILTER_CGROUPS : 0) |
	       (filter->types ? FILTER_TYPES : 0) |
	       (filter->locks.count ? FILTER_LOCKS : 0) |
	       (filter->symbols.count ? FILTER_SYMBOLS : 0) |
	       (filter->min_wait ? FILTER_MIN_WAIT : 0) |
	       (filter->mutex_part != PART_WHOLE ? FILTER_MUTEX_PART : 0);
}

uint32_t filter_dims(const struct filter *filter, uint32_t which)
{
	uint32_t dims = 0;
	uint64_t address;

	which &= filter_given(filter);
	if (which & FILTER_CPUS)
		dims |= BIT(DIM_CPU);
	if (which & FILTER_TASKS)
		dims |= (filter->pids.count ? BIT(DIM_PROCESS) : 0) |
			(filter->tids.count ? BIT(DIM_TASK) : 0);
	if (which & FILTER_CGROUPS)
		dims |= BIT(DIM_CGROUP);
	if (which & FILTER_SYMBOLS)
		dims |= BIT(DIM_STACK);
	for (size_t i = 0; which & FILTER_LOCKS && i < filter->locks.count; i++)
		dims |= BIT(DIM_LOCK) |
			(lock_term_address(filter->locks.items[i], &address) ?
			 BIT(DIM_ADDRESS) : 0);
	return dims;
}

static void put_ids(FILE *out, const char *flag, const struct id_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		fprintf(out, "%s%" PRIu32, i ? "," : flag, list->items[i]);
}

static void put_strings(FILE *out, const char *flag, const struct string_list *list, bool locks)
{
	uint64_t address;

	for (size_t i = 0; i < list->count; i++) {
		const char *item = list->items[i];
		size_t length = lock_outer_length(item);
		char *outer = xasprintf("%.*s", (int)length, item);
		bool secret = locks && lock_term_address(outer, &address);

		fprintf(out, "%s%s%s", i ? "," : flag, secret ? "ADDRESS" : outer, item + length);
		free(outer);
	}
}

static void put_types(FILE *out, const struct filter *filter)
{
	static const char *const parts[PART_COUNT] = { "", ":spin", ":sleep" };
	static const char *const sets[] = { "all", "locks", "blocked" };
	const char *before = " -Y ";
	uint32_t types = filter->types;

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		uint32_t set = types_named(sets[i]);

		if (set & ~types || (filter->mutex_part && set & BIT(LOCKMON_TYPE_MUTEX)))
			continue;
		fprintf(out, "%s%s", before, sets[i]);
		before = ",";
		types &= ~set;
	}
	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
		if (!(types & BIT(type)))
			continue;
		fprintf(out, "%s%s%s", before, type_name(type),
			type == LOCKMON_TYPE_MUTEX ? parts[filter->mutex_part] : "");
		before = ",";
	}
}

const char *filter_text(const struct filter *filter)
{
	char *flags, time[TEXT_SIZE];
	const char *text;
	size_t size;
	FILE *out = xmemstream(&flags, &size);

	put_ids(out, " -C ", &filter->cpus);
	put_ids(out, " -p ", &filter->pids);
	put_ids(out, " --tid ", &filter->tids);
	put_strings(out, " -G ", &filter->cgroups, false);
	put_types(out, filter);
	put_strings(out, " -L ", &filter->locks, true);
	put_strings(out, " -S ", &filter->symbols, false);
	if (filter->min_wait)
		fprintf(out, " --min-wait %s", text_exact_duration(time, filter->min_wait));
	fclose(out);
	text = size ? intern_sanitized(flags + 1, size - 1) : NULL;
	free(flags);
	return text;
}

const char *filter_texts_join(const char *earlier, const char *later)
{
	if (!earlier || !later)
		return earlier ? earlier : later;
	return intern_format("%s; %s", earlier, later);
}
