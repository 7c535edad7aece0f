// SPDX-License-Identifier: GPL-2.0
/* The snapshot loader, and all that is done with a file that it accepts. */
#include <stdlib.h>

#include "format/perf.h"
#include "format/waiting.h"
#include "fuzz.h"
#include "model/filter.h"
#include "snapshot/file.h"

static int add_text(struct snapshot *snapshot, const char *text, size_t length)
{
	struct snapshot_file file;

	return snapshot_file_open(&file, text, length, DIMS_ALL, SNAPSHOT_ALL) ?:
	       snapshot_file_add(&file, snapshot);
}

/* The length of the input chooses the view, so that any snapshot can be a seed. */
static void report(FILE *out, struct snapshot *snapshot, size_t choice)
{
	static const char *const formats[] = {
		"table", "json", "csv", "folded", "pprof", "flamegraph", "prometheus",
	};
	const struct format *format = format_find(formats[choice % ARRAY_SIZE(formats)]);
	struct filter filter = { .min_wait = choice % 3 * 1500000, .mutex_part = choice % 5 % 3 };
	struct view_spec spec = { .by_name = choice % 11 == 0 };
	struct style style = { .verbose = true, .histogram = true };
	uint32_t dims = (uint32_t)(choice * 2654435761U >> 8) | format->always_by;
	struct view view;

	for (int dim = 0; dim < DIM_COUNT; dim++) {
		if (dims & (snapshot->dims | BIT(DIM_CALLER) | format->always_by) & BIT(dim))
			dim_list_add(&spec.by, dim);
	}
	filter_apply(&filter, ~0U, snapshot);
	waiting_print(out, snapshot, &spec, &style, choice % 2);
	if ((format->check && format->check(&spec)) ||
	    snapshot_require(snapshot, dims_stored_for(spec.by.set)))
		return;
	view_build(&view, snapshot, &spec);
	format->print(out, &view, &style);
	if (spec.by.set & BIT(DIM_STACK))
		perf_print(out, &view, NULL, &style);
	view_release(&view);
}

/* Whatever is read can be saved, and read again. */
static void save_and_merge(struct snapshot *snapshot)
{
	size_t length;
	char *text;
	FILE *out = xmemstream(&text, &length);

	snapshot_write(out, snapshot);
	fclose(out);
	if (add_text(snapshot, text, length))
		abort();
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct snapshot snapshot = {};

	if (!add_text(&snapshot, (const char *)data, size)) {
		size_t length;
		char *text;
		FILE *out = xmemstream(&text, &length);

		report(out, &snapshot, size);
		fclose(out);
		free(text);
		save_and_merge(&snapshot);
	}
	snapshot_release(&snapshot);
	return 0;
}
