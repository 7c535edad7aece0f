// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

json_t *json_stack(const struct stack *stack)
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

json_t *json_actor_id(const struct actor *actor)
{
	return actor->id ? json_count(actor->id) : NULL;
}

json_t *json_timestamp(uint64_t ns)
{
	char text[TEXT_SIZE];

	return ns ? json_string(text_timestamp(text, ns)) : NULL;
}

json_t *json_origin(const struct origin *origin)
{
	return json_pack("{ss? ss? ss? ss? ss? so? so* si}", "host", origin->host,
			 "kernel", origin->kernel, "capture", origin->capture,
			 "filters", origin->filters, "read_filters", origin->read_filters,
			 "started", json_timestamp(origin->started),
			 "ended", json_timestamp(origin->ended),
			 "snapshots", (int)origin->merged);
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
	if (by->set & BIT(DIM_HOLDER))
		json_set(object, "holder_probable", json_boolean(key->holder.probable));
	if (*row_place(row, text))
		json_set(object, "place", json_string(text));
	if (key->caller && key->caller->module)
		json_set(object, "caller_module", json_string(key->caller->module));
	for_each_dim(dim, by->set) {
		const struct stack *stack = row_stack(row, dim);

		if (row_actor(row, dim))
			json_set(object, dim_table[dim].id_key, json_actor_id(row_actor(row, dim)));
		if (stack && stack->truncated) {
			snprintf(text, sizeof(text), "%s_truncated", dim_table[dim].key);
			json_set(object, text, json_true());
		}
	}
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
