// SPDX-License-Identifier: GPL-2.0
#include "format/status.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/json.h"
#include "model/type.h"

#define MIB (1024.0 * 1024.0)

static uint64_t all_lost(const struct capture_info *info)
{
	uint64_t lost = 0;

	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		lost = capped_sum(lost, info->lost[reason]);
	return lost;
}

static void print_types(FILE *out, const char *heading, uint32_t types)
{
	char text[TYPES_TEXT_SIZE];

	if (types & TYPES_KNOWN)
		fprintf(out, "  %-12s %s\n", heading, types_list(text, types & TYPES_KNOWN));
}

static void print_capture(FILE *out, const struct capture_status *capture)
{
	const struct capture_info *info = &capture->info;
	char *dims = dims_text(info->dims, ","), *sources = capture_sources_text(info);
	char *skipped = skipped_text(&info->skipped), time[TEXT_SIZE];
	char *unmatched = unmatched_text(&info->unmatched);

	if (capture->name)
		fprintf(out, "\n%s", capture->name);
	else
		fprintf(out, "\n(temporary, of pid %u)", info->owner_pid);
	fprintf(out, ": running for %s\n", text_duration(time, info->now - info->started));
	fprintf(out, "  %-12s %s\n", "keeps", dims);
	if (capture->filters)
		fprintf(out, "  %-12s %s\n", "filters", capture->filters);
	if (unmatched)
		fprintf(out, "  %-12s %s\n", "no match", unmatched);
	print_types(out, "covers", capture->wanted & info->covered);
	print_types(out, "not covered", capture->wanted & ~info->covered);
	print_types(out, "unverified", capture->wanted & info->unverified);
	fprintf(out, "  %-12s %s\n", "source", sources);
	fprintf(out, "  %-12s %u of %u, in at most %.1f MiB\n", "rows", info->rows, info->max_rows,
		(double)info->memory / MIB);
	fprintf(out, "  %-12s %" PRIu64, "lost waits", all_lost(info));
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		if (info->lost[reason])
			fprintf(out, " (%s: %" PRIu64 ")", loss_name(reason),
				(uint64_t)info->lost[reason]);
	fputc('\n', out);
	if (skipped)
		fprintf(out, "  Note: %s\n", skipped);
	free(unmatched);
	free(skipped);
	free(sources);
	free(dims);
}

void status_print_table(FILE *out, const struct status *status)
{
	fprintf(out, "lockmon %s is loaded, with %zu capture%s running (the limit is %d)\n",
		status->version, status->count, plural(status->count), LOCKMON_MAX_CAPTURES);
	if (!status->count) {
		print_types(out, "can cover", status->covered);
		print_types(out, "cannot cover", ~status->covered);
	}
	for (size_t i = 0; i < status->count; i++)
		print_capture(out, &status->captures[i]);
}

static json_t *unmatched_object(const struct unmatched *unmatched)
{
	json_t *object = json_object();

	for (unsigned int i = 0; i < FOLLOWED_COUNT; i++)
		if (unmatched->filters & BIT(i))
			json_object_set_new(object, followed_name(i), json_string(unmatched->names[i]));
	return object;
}

static json_t *capture_object(const struct capture_status *capture)
{
	const struct capture_info *info = &capture->info;

	return json_pack("{s:s?, s:I, s:I, s:o, s:s?, s:o, s:o, s:o, s:o, s:o, s:I, s:I, s:I, s:I, s:o, s:o}",
			 "name", capture->name,
			 "pid", (json_int_t)info->owner_pid,
			 "duration_ns", (json_int_t)(info->now - info->started),
			 "by", json_dims(info->dims),
			 "filters", capture->filters,
			 "covered", json_types(capture->wanted & info->covered),
			 "by_kprobe", json_types(info->by_kprobe),
			 "by_scheduler", json_types(info->by_scheduler),
			 "unverified", json_types(capture->wanted & info->unverified),
			 "uncovered", json_types(capture->wanted & ~info->covered),
			 "rows", (json_int_t)info->rows,
			 "max_rows", (json_int_t)info->max_rows,
			 "memory_bytes", (json_int_t)info->memory,
			 "lost", (json_int_t)all_lost(info),
			 "unmatched", unmatched_object(&info->unmatched),
			 "skipped", json_skipped(&info->skipped));
}

void status_print_json(FILE *out, const struct status *status)
{
	json_t *captures = json_array();

	for (size_t i = 0; i < status->count; i++)
		json_array_append_new(captures, capture_object(&status->captures[i]));
	json_put(out, json_pack("{s:s, s:o, s:o, s:o}", "version", status->version,
				"covered", json_types(TYPES_KNOWN & status->covered),
				"uncovered", json_types(TYPES_KNOWN & ~status->covered),
				"captures", captures));
	fputc('\n', out);
}
