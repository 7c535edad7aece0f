// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "format/format.h"
#include "util/error.h"
#include "util/parse.h"

static const struct format formats[] = {
	{ "table", FORMAT_TABLE, .default_by = "lock,caller", .shows_waiters = true,
	  .print = table_print },
	{ "json", FORMAT_JSON, .endings = ".json", .default_by = "lock,caller",
	  .shows_waiters = true, .print = json_print },
	{ "csv", .endings = ".csv", .default_by = "lock,caller", .print = csv_print },
	{ "folded", .endings = ".folded", .default_by = "stack", .always_by = BIT(DIM_LOCK),
	  .print = folded_print },
	{ "pprof", .endings = ".pprof,.pb.gz", .default_by = "lock,type,stack,cgroup",
	  .binary = true, .single = true, .print = pprof_print },
	{ "flamegraph", .endings = ".svg", .default_by = "type,stack", .always_by = BIT(DIM_LOCK),
	  .single = true, .print = flamegraph_print },
	{ "prometheus", .endings = ".prom", .default_by = "lock",
	  .always_by = BIT(DIM_LOCK) | BIT(DIM_TYPE), .single = true, .check = prometheus_check,
	  .shows_waiters = true, .has_counters = true, .print = prometheus_print },
};

char *format_names(void)
{
	char *all = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		all = join(all, ", ", formats[i].name);
	return all;
}

const struct format *format_find(const char *name)
{
	char *all;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (keyword_is(name, formats[i].name))
			return &formats[i];
	}
	all = format_names();
	fail("unknown format '%s'; choose from %s", name, all);
	free(all);
	return NULL;
}

static bool has_ending(const char *path, const char *endings)
{
	size_t path_length = strlen(path), length;

	for (const char *at = endings; at && *at; at += length + (at[length] == ',')) {
		length = strcspn(at, ",");
		if (length <= path_length && !strncasecmp(path + path_length - length, at, length))
			return true;
	}
	return false;
}

const struct format *format_for_file(const char *path)
{
	for (size_t i = 0; path && i < ARRAY_SIZE(formats); i++) {
		if (has_ending(path, formats[i].endings))
			return &formats[i];
	}
	return formats;
}

struct dim_list format_default_by(const struct format *format)
{
	struct string_list names = {};
	struct dim_list by = {};

	string_list_split(&names, format->default_by);
	for (size_t i = 0; i < names.count; i++)
		dim_list_add(&by, dim_parse(names.items[i]));
	string_list_release(&names);
	return by;
}
