// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/format.h"
#include "format/json.h"
#include "model/type.h"

void json_set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value ? value : json_null());
}

json_t *json_count(uint64_t value)
{
	return json_integer((json_int_t)MIN(value, TALLY_MAX));
}

static json_t *json_stack(const struct stack *stack)
{
	json_t *array = json_array();

	for (size_t i = 0; i < stack->depth; i++)
		json_array_append_new(array, json_string_nocheck(stack->frames[i]->text));
	return array;
}

json_t *json_types(uint32_t types)
{
	json_t *array = json_array();

	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
		if (types & BIT(type))
			json_array_append_new(array, json_string(type_name(type)));
	}
	return array;
}

json_t *json_dims(uint32_t dims)
{
	json_t *array = json_array();

	for (unsigned int dim = 0; dim < DIM_COUNT; dim++) {
		if (dims & BIT(dim))
			json_array_append_new(array, json_string(dim_table[dim].name));
	}
	return array;
}

json_t *json_strings(const struct string_list *strings)
{
	json_t *array = json_array();

	for (size_t i = 0; i < strings->count; i++)
		json_array_append_new(array, json_string(strings->items[i]));
	return array;
}

json_t *json_skipped(const struct skipped *skipped)
{
	json_t *array = json_array();

	for (size_t i = 0; i < skipped->count; i++)
		json_array_append_new(array, json_string(skipped->items[i]));
	return array;
}

json_t *json_losses(const struct snapshot *snapshot)
{
	json_t *object = json_object();

	for (int reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		json_set(object, loss_name(reason), json_count(snapshot->lost[reason]));
	return object;
}

static json_t *actor_id(const struct actor *actor)
{
	return actor->id ? json_count(actor->id) : NULL;
}

static json_t *timestamp_json(uint64_t ns)
{
	char text[TEXT_SIZE];

	return ns ? json_string(text_timestamp(text, ns)) : NULL;
}

static json_t *dim_json(const struct row *row, enum dim dim)
{
	const struct frame *caller = row->key.caller;
	char text[TEXT_SIZE];

	if (row_stack(row, dim))
		return json_stack(row_stack(row, dim));
	if (dim_table[dim].kind == DIM_IS_NUMBER &&
	    key_value(&row->key, dim)->number != NUMBER_OTHER)
		return json_count(key_value(&row->key, dim)->number);
	if (dim == DIM_CALLER && caller->symbol)
		return json_string_nocheck(caller->symbol);
	return json_string_nocheck(row_text(row, dim, text));
}

void json_set_dims(json_t *object, const struct row *row, const struct dim_list *by)
{
	const struct row_key *key = &row->key;
	char text[TEXT_SIZE];

	for (size_t i = 0; i < by->count; i++)
		json_set(object, dim_table[by->items[i]].key, dim_json(row, by->items[i]));
	json_set(object, "type", dim_json(row, DIM_TYPE));
	if (key->lock)
		json_set(object, "lock_exact", json_boolean(lock_is_exact(key->lock)));
	if (*row_place(row, text))
		json_set(object, "place", json_string(text));
	if (key->caller && key->caller->module)
		json_set(object, "caller_module", json_string(key->caller->module));
	for_each_dim(dim, by->set) {
		const struct stack *stack = row_stack(row, dim);

		if (row_actor(row, dim))
			json_set(object, dim_table[dim].id_key, actor_id(row_actor(row, dim)));
		if (stack && stack->truncated) {
			snprintf(text, sizeof(text), "%s_truncated", dim_table[dim].key);
			json_set(object, text, json_true());
		}
	}
}

static json_t *origin_json(const struct origin *origin)
{
	return json_pack("{ss? ss? ss? ss? ss? so? si}", "host", origin->host,
			 "kernel", origin->kernel, "capture", origin->capture,
			 "filters", origin->filters, "read_filters", origin->read_filters,
			 "started", timestamp_json(origin->started),
			 "snapshots", (int)origin->merged);
}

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
	json_set(object, "origin", origin_json(&snapshot->origin));
	json_set(object, "skipped", json_skipped(&snapshot->skipped));
	json_set(object, "notes", json_strings(&view->notes));
	return object;
}

static json_t *worst_json(const struct worst *worst, bool with_stack)
{
	json_t *object = json_object();

	json_set(object, "task", json_string_nocheck(worst->task.name));
	json_set(object, "tid", actor_id(&worst->task));
	json_set(object, "time", timestamp_json(worst->began));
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

/* Format into a string first, because json_dumpf() would make a write call for each token. */
static void put(FILE *out, json_t *value, size_t left_off)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

	fwrite(allocated(text), 1, strlen(text) - left_off, out);
	free(text);
	json_decref(value);
}

void json_put(FILE *out, json_t *value)
{
	put(out, value, 0);
}

void json_put_open(FILE *out, json_t *object)
{
	put(out, object, 1);
}

int json_print(FILE *out, const struct view *view, const struct style *style)
{
	const char *newline = style->repeated ? "" : "\n";

	json_put_open(out, json_summary(view));
	fputs(",\"rows\":[", out);
	for (size_t i = 0; i < view->shown; i++) {
		fprintf(out, "%s%s", i ? "," : "", newline);
		json_put(out, row_json(view, view->table.rows[i], style));
	}
	fputs("]}\n", out);
	return 0;
}
