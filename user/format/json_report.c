// SPDX-License-Identifier: GPL-2.0
/* The report in JSON. */
#include "format/json_report.h"

#include "format/culprit.h"
#include "format/format.h"
#include "format/stalls.h"

json_t *json_summary(const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	json_t *object = json_object();

	json_set(object, "duration_ns", json_count(snapshot->duration));
	json_set(object, "count", json_count(tally_count(&view->sum)));
	json_set(object, "total_ns", json_count(tally_total(&view->sum)));
	json_set(object, "waiting", json_count(view->sum.in_progress[PART_WHOLE].count));
	json_set(object, "sampled_ns", json_count(view->sum.sampled));
	json_set(object, "blocked_count",
		 view->blocked ? json_count(tally_count(&view->blocked->sum)) : NULL);
	json_set(object, "blocked_ns", view->blocked ? json_count(view_blocked_time(view)) : NULL);
	json_set(object, "lost", json_count(snapshot_lost(snapshot)));
	json_set(object, "lost_by_reason", json_losses(snapshot));
	json_set(object, "coarse_count", json_count(view->coarse.count));
	json_set(object, "coarse_ns", json_count(view->coarse.total));
	json_set(object, "undecided_count", json_count(snapshot->left_out.undecided.count));
	json_set(object, "undecided_ns", json_count(snapshot->left_out.undecided.total));
	json_set(object, "estimated", json_boolean(snapshot->estimated));
	json_set(object, "uncovered", json_types(snapshot->uncovered));
	json_set(object, "by_kprobe", json_types(snapshot->by_kprobe));
	json_set(object, "by_scheduler", json_types(snapshot->by_scheduler));
	if (snapshot->dims & BIT(DIM_USER_STACK))
		json_set(object, "user_stack_ns", json_count(view->with_user_stack.total));
	json_set(object, "origin", json_origin(&snapshot->origin));
	json_set(object, "skipped", json_skipped(&snapshot->skipped));
	json_set(object, "notes", json_strings(&view->notes));
	return object;
}

static json_t *worst_json(const struct worst *worst, bool with_stack)
{
	json_t *object = json_object();

	json_set(object, "task", json_string_nocheck(worst->task.name));
	json_set(object, "tid", json_actor_id(&worst->task));
	json_set(object, "time", json_timestamp(worst->began));
	if (with_stack && worst->stack)
		json_set(object, "stack", json_stack(worst->stack));
	return object;
}

/* Pairs of a bucket's shortest wait and its count. */
static json_t *histogram_json(const struct histogram *histogram)
{
	json_t *array = json_array();

	for (unsigned int bucket = 0; bucket < LOCKMON_BUCKETS; bucket++) {
		uint64_t count = histogram_count(histogram, bucket);
		uint64_t floor = lockmon_bucket_floor(bucket);

		if (count)
			json_array_append_new(array, json_pack("[oo]", json_count(floor),
							       json_count(count)));
	}
	return array;
}

static json_t *row_json(const struct view *view, const struct row *row, const struct style *style)
{
	json_t *object = json_object();
	uint64_t value;

	json_set_dims(object, row, &view->spec.by);
	for (int column = 0; column < COLUMN_END; column++) {
		if (columns[column].unit == UNIT_SHARE)
			continue;
		/* Spin, sleep and hold times are omitted if absent. Other columns become null. */
		if (column_value(column, &row->tally, &value))
			json_set(object, columns[column].key, json_count(value));
		else if (column < COLUMN_SPIN)
			json_set(object, columns[column].key, NULL);
	}
	json_set(object, "sampled_ns", json_count(row->tally.sampled));
	if (row->tally.hold.count)
		json_set(object, "hold_count", json_count(row->tally.hold.count));
	if (row->tally.worst.task.name)
		json_set(object, "worst", worst_json(&row->tally.worst, style->verbose));
	if (style->histogram)
		json_set(object, "histogram", histogram_json(&row->tally.histogram));
	return object;
}

int json_print(FILE *out, const struct view *view, const struct style *style)
{
	const char *newline = style->repeated ? "" : "\n";
	json_t *summary = json_summary(view);
	struct culprits culprits;

	if (view->snapshot->has_waiters) {
		culprits_find(&culprits, view->snapshot, true);
		json_set(summary, "stuck", json_count(stuck_count(view->snapshot)));
		json_set(summary, "culprits", culprits_json(&culprits, &view->spec));
		culprits_release(&culprits);
	}
	stalls_set_worst(summary, view->snapshot, &view->spec);
	json_put_open(out, summary);
	fputs(",\"rows\":[", out);
	for (size_t i = 0; i < view->shown; i++) {
		fprintf(out, "%s%s", i ? "," : "", newline);
		json_put(out, row_json(view, view->table.rows[i], style));
	}
	fputs("]}\n", out);
	return 0;
}
