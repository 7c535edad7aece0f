// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: "root;...;lock NANOSECONDS" on each line. */
#include <inttypes.h>

#include "format/format.h"
#include "format/path.h"
#include "format/quote.h"
#include "util/error.h"

/* Escape a leading '#' or space: some tools treat the line as a comment, and most trim it. */
static const struct quoting in_frame = { .special = ";\\", .leading = "# " };

static void print_path(FILE *out, const struct path *path)
{
	for (size_t i = 0; i < path->length; i++) {
		if (i)
			putc(';', out);
		put_quoted(out, path->steps[i].name, &in_frame);
	}
	fprintf(out, " %" PRIu64 "\n", path->waits.total);
}

int folded_print(FILE *out, const struct view *view, const struct style *style)
{
	const uint64_t *lost = view->snapshot->lost;
	struct path_list paths;

	paths_build(&paths, view);
	for (size_t i = 0; i < paths.count; i++)
		print_path(out, &paths.items[i]);
	paths_release(&paths);

	/* The time of lost waits is unknown, so their lines have a weight of 0. */
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		if (lost[reason])
			fprintf(out, "[lost: %s];[%" PRIu64 " waits] 0\n", loss_name(reason),
				lost[reason]);
	for (size_t i = 0; i < view->notes.count; i++)
		notice("%s", view->notes.items[i]);
	return 0;
}
