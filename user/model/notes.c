// SPDX-License-Identifier: GPL-2.0
#include "model/notes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "model/type.h"
#include "util/error.h"

void notes_add(struct string_list *notes, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	string_list_add(notes, text);
	free(text);
}

static void note_losses(struct string_list *notes, const struct snapshot *snapshot)
{
	char *reasons = NULL;

	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++) {
		char part[2 * TEXT_SIZE];

		if (!snapshot->lost[reason])
			continue;
		snprintf(part, sizeof(part), "%" PRIu64 " because %s", snapshot->lost[reason],
			 loss_cause(reason));
		reasons = join(reasons, ", ", part);
	}
	if (reasons)
		notes_add(notes, "%" PRIu64 " wait%s lost: %s.", snapshot_lost(snapshot),
			  snapshot_lost(snapshot) == 1 ? " was" : "s were", reasons);
	free(reasons);
}

static void note_left_out(struct string_list *notes, struct amount waits, const char *why)
{
	char time[TEXT_SIZE];

	if (waits.count || waits.total)
		notes_add(notes, "%" PRIu64 " wait%s (%s) %s left out, because %s", waits.count,
			  plural(waits.count), text_duration(time, waits.total),
			  waits.count == 1 ? "is" : "are", why);
}

static void note_reading(struct string_list *notes, const struct snapshot *snapshot)
{
	uint32_t covered = snapshot->origin.covered_files;
	char *skipped = skipped_text(&snapshot->skipped);

	if (skipped)
		notes_add(notes, "%s", skipped);
	free(skipped);
	if (covered)
		notes_add(notes, "%" PRIu32 " file%s not added, because another snapshot of the same capture holds the same waits.",
			  covered, covered == 1 ? " was" : "s were");
}

void notes_on_snapshot(struct string_list *notes, const struct snapshot *snapshot)
{
	char types[TYPES_TEXT_SIZE];

	note_losses(notes, snapshot);
	if (snapshot->origin.suspended)
		notes_add(notes, "These device-mapper volumes are suspended, so all I/O to them waits: %s.",
			  snapshot->origin.suspended);
	if (snapshot->origin.absent)
		notes_add(notes, "Part of the capture's filter matches nothing now: %s.",
			  snapshot->origin.absent);
	if (snapshot->origin.unmatched)
		notes_add(notes, "No stack matches -S %s.", snapshot->origin.unmatched);
	note_left_out(notes, snapshot->left_out.truncated,
		      "their stacks were cut short before any frame that -S matches. A new capture with -S keeps whole stacks.");
	note_left_out(notes, snapshot->left_out.undecided,
		      "their rows lack the detail that the filter asks about.");
	if (snapshot->uncovered)
		notes_add(notes, "These lock types are not covered, so their waits are missing: %s. See lockmon doctor.",
			  types_list(types, snapshot->uncovered));
	if (snapshot->estimated)
		notes_add(notes, "--min-wait was applied after the capture, so the figures are estimates from histograms.");
	note_reading(notes, snapshot);
}

void notes_to_stderr(const struct snapshot *snapshot)
{
	struct string_list notes = {};

	if (snapshot->for_counters)
		note_left_out(&notes, snapshot->left_out.undecided,
			      "some rows of their locks lack the detail that the filter asks about.");
	note_reading(&notes, snapshot);
	for (size_t i = 0; i < notes.count; i++)
		notice("%s", notes.items[i]);
	string_list_release(&notes);
}
