// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "format/format.h"
#include "util/error.h"
#include "util/parse.h"

static const struct format formats[] = {
	{ .name = "table", .default_by = "lock,caller", .print = table_print },
	{ .name = "json", .default_by = "lock,caller", .print = json_print },
	{ .name = "csv", .default_by = "lock,caller", .print = csv_print },
	{ .name = "folded", .default_by = "stack", .always_by = BIT(DIM_LOCK),
	  .print = folded_print },
	{ .name = "pprof", .default_by = "lock,type,stack,cgroup", .binary = true, .single = true,
	  .print = pprof_print },
	{ .name = "flamegraph", .default_by = "type,stack", .always_by = BIT(DIM_LOCK),
	  .single = true, .print = flamegraph_print },
	{ .name = "prometheus", .default_by = "lock", .always_by = BIT(DIM_LOCK) | BIT(DIM_TYPE),
	  .single = true, .check = prometheus_check, .print = prometheus_print },
};

const struct format *format_find(const char *name)
{
	char *all = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (keyword_is(name, formats[i].name))
			return &formats[i];
	}
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		all = join(all, ", ", formats[i].name);
	fail("unknown format '%s'; choose from %s", name, all);
	free(all);
	return NULL;
}
