// SPDX-License-Identifier: GPL-2.0
#include "format/stalls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/culprit.h"
#include "format/json.h"
#include "format/layout.h"
#include "format/summary.h"
#include "model/type.h"

#define WORST_SHOWN	3
#define FRAME_INDENT	8

static struct culprit culprit_of(const struct stall *stall)
{
	const struct row_key *key = &stall->culprit.key;

	return (struct culprit){
		.task = key->holder, .cgroup = key->holder_cgroup, .state = key->holder_state,
		.stack = key->holder_stack, .deadlock = stall->deadlock,
		.waits_for = key->type == LOCKMON_TYPE_UNKNOWN || type_is_blocked(key->type) ?
			     NULL : &stall->culprit,
		.victim_count = stall->waiters,
	};
}

static void put_actor(FILE *out, const struct actor *actor)
{
	fputs(actor->name, out);
	if (actor->id)
		fprintf(out, " (%" PRIu32 ")", actor->id);
}

char *stall_summary(const struct stall *stall)
{
	const struct row_key *key = &stall->longest.key;
	const struct frame *caller = stack_caller_frame(key->stack);
	char *lock = waiter_lock_text(&stall->longest), *line;
	struct culprit culprit = culprit_of(stall);
	size_t size;
	FILE *out = xmemstream(&line, &size);

	if (type_is_blocked(key->type))
		fputs(type_name(key->type), out);
	else
		fprintf(out, "%s (%s)", lock, type_name(key->type));
	if (stall_has_culprit(stall)) {
		fputs(". ", out);
		culprit_put(out, &culprit);
	} else {
		fputs(type_is_blocked(key->type) ? ": " : ". No known holder; longest waiter: ", out);
		put_actor(out, &key->task);
		if (caller != frame_unknown())
			fprintf(out, " in %s", caller->function->text);
	}
	fclose(out);
	free(lock);
	return line;
}

static void print_heading(FILE *out, uint64_t when)
{
	char time[TEXT_SIZE];

	fprintf(out, "%-*s  %11s  %7s  %s\n", (int)strlen(text_local_time(time, when)), "started",
		"duration ", "waiters", "lock and culprit");
}

static void print_line(FILE *out, const struct stall *stall)
{
	char time[TEXT_SIZE], duration[TEXT_SIZE], *summary = stall_summary(stall);

	fprintf(out, "%s  %10s%c  %7" PRIu64 "  %s\n", text_local_time(time, stall->began),
		text_duration(duration, stall->duration), stall->ongoing ? '+' : ' ', stall->waiters,
		summary);
	free(summary);
}

static void print_holder(FILE *out, const char *title, const struct row_key *key,
			 const struct view_spec *spec)
{
	fprintf(out, "    %s%s: ", title, key->holder.probable ? " (probable)" : "");
	put_actor(out, &key->holder);
	fprintf(out, " in cgroup %s, %s\n", key->holder_cgroup, key->holder_state);
	layout_print_frames(out, FRAME_INDENT, view_stack(spec, key->holder_stack));
}

static void print_details(FILE *out, const struct stall *stall, const struct view_spec *spec)
{
	const struct row_key *key = &stall->longest.key;
	char longest[TEXT_SIZE], total[TEXT_SIZE];

	fputs("    Longest waiter: ", out);
	put_actor(out, &key->task);
	fprintf(out, " in cgroup %s, for %s of %s in all\n", key->cgroup,
		text_duration(longest, stall->longest.age), text_duration(total, stall->total));
	layout_print_frames(out, FRAME_INDENT, view_stack(spec, key->stack));
	if (key->holder.kind == LOCKMON_ACTOR_TASK)
		print_holder(out, "Holder", key, spec);
	if (stall_has_culprit(stall) && stall->culprit.key.holder.id != key->holder.id)
		print_holder(out, "Culprit", &stall->culprit.key, spec);
	fputc('\n', out);
}

static void print_summary(FILE *out, const struct snapshot *snapshot)
{
	const struct stalls *stalls = &snapshot->stalls;
	struct string_list notes = {};

	if (stalls->count)
		fprintf(out, "%zu stall%s", stalls->count, plural(stalls->count));
	else
		fputs(stalls->dropped || stuck_count(snapshot) ? "No stall is listed" : "No stalls", out);
	if (stalls->dropped)
		fprintf(out, ", and %" PRIu64 " shorter or older that there was no room for",
			stalls->dropped);
	fputc('\n', out);
	stuck_print(out, snapshot);
	notes_on_snapshot(&notes, snapshot);
	summary_print_origin(out, 0, snapshot, &notes);
	string_list_release(&notes);
	if (stalls->count)
		fputc('\n', out);
}

void stalls_print_table(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
			const struct style *style)
{
	struct stalls shown = stalls_longest(&snapshot->stalls, spec->limit ?: SIZE_MAX);
	bool ongoing = false;

	if (!style->quiet && !style->repeated)
		print_summary(out, snapshot);
	if (!style->quiet && !style->continued && (shown.count || style->repeated))
		print_heading(out, shown.count ? shown.items->began : snapshot->origin.started);
	for (size_t i = 0; i < shown.count; i++) {
		print_line(out, &shown.items[i]);
		if (style->verbose)
			print_details(out, &shown.items[i], spec);
		ongoing |= shown.items[i].ongoing;
	}
	if (!style->quiet && !style->repeated) {
		layout_print_limit(out, shown.count, snapshot->stalls.count);
		if (ongoing)
			fputs("+ means that the stall had not ended when it was last seen.\n", out);
	}
	free(shown.items);
}

json_t *stall_json(const struct stall *stall, const struct view_spec *spec)
{
	struct row row = { .key = stall->longest.key, .types = BIT(stall->longest.key.type) };
	struct culprit culprit = culprit_of(stall);
	json_t *object = json_object();
	struct dim_list by = {};

	json_set(object, "started", json_timestamp(stall->began));
	json_set(object, "duration_ns", json_count(stall->duration));
	json_set(object, "ongoing", json_boolean(stall->ongoing));
	json_set(object, "waiters", json_count(stall->waiters));
	json_set(object, "total_ns", json_count(stall->total));
	json_set(object, "max_ns", json_count(stall->longest.age));
	row.key.caller = stack_caller_frame(row.key.stack)->function;
	row.key.stack = view_stack(spec, row.key.stack);
	row.key.holder_stack = view_stack(spec, row.key.holder_stack);
	dim_list_add_set(&by, dims_default() | dims_with_flag(DIM_OF_EVERY_WAITER) | BIT(DIM_CALLER));
	json_set_dims(object, &row, &by);
	if (type_is_blocked(row.key.type))
		json_set(object, "lock", NULL);
	json_set(object, "object", json_string(stall->longest.object));
	json_set(object, "culprit", stall_has_culprit(stall) ? culprit_json(&culprit, spec) : NULL);
	return object;
}

void stalls_print_json(FILE *out, const struct snapshot *snapshot, const struct view_spec *spec,
		       const struct style *style)
{
	struct stalls shown = stalls_longest(&snapshot->stalls, spec->limit ?: SIZE_MAX);
	struct string_list notes = {};

	if (style->repeated && !shown.count) {
		free(shown.items);
		return;
	}
	notes_on_snapshot(&notes, snapshot);
	json_put_open(out, json_pack("{s:o, s:o, s:o, s:o?, s:o, s:o}",
				     "duration_ns", json_count(snapshot->duration),
				     "count", json_count(snapshot->stalls.count),
				     "dropped", json_count(snapshot->stalls.dropped),
				     "stuck", snapshot->has_waiters ? json_count(stuck_count(snapshot)) : NULL,
				     "origin", json_origin(&snapshot->origin),
				     "notes", json_strings(&notes)));
	fputs(",\"stalls\":[", out);
	for (size_t i = 0; i < shown.count; i++) {
		fprintf(out, "%s%s", i ? "," : "", style->repeated ? "" : "\n");
		json_put(out, stall_json(&shown.items[i], spec));
	}
	fputs("]}\n", out);
	string_list_release(&notes);
	free(shown.items);
}

void stalls_print_worst(FILE *out, const struct snapshot *snapshot)
{
	struct stalls worst = stalls_longest(&snapshot->stalls, WORST_SHOWN);

	if (worst.count) {
		fprintf(out, "\nLongest stalls (lockmon stalls lists %s%zu):\n",
			snapshot->stalls.count > 1 ? "all " : "", snapshot->stalls.count);
		print_heading(out, worst.items->began);
	}
	for (size_t i = 0; i < worst.count; i++)
		print_line(out, &worst.items[i]);
	free(worst.items);
}

void stalls_set_worst(json_t *report, const struct snapshot *snapshot, const struct view_spec *spec)
{
	struct stalls worst;
	json_t *array;

	if (!snapshot->has_stalls)
		return;
	worst = stalls_longest(&snapshot->stalls, WORST_SHOWN);
	array = json_array();
	for (size_t i = 0; i < worst.count; i++)
		json_array_append_new(array, stall_json(&worst.items[i], spec));
	json_set(report, "stall_count", json_count(snapshot->stalls.count + snapshot->stalls.dropped));
	json_set(report, "stalls", array);
	free(worst.items);
}
