// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/row.h"
#include "model/type.h"

bool lock_is_exact(const char *lock)
{
	return lock && lock != name_unknown && lock != name_other && *lock != '&';
}

const struct stack *row_stack(const struct row *row, enum dim dim)
{
	return dim_table[dim].kind == DIM_IS_STACK ? key_value(&row->key, dim)->stack : NULL;
}

const struct actor *row_actor(const struct row *row, enum dim dim)
{
	return dim_table[dim].kind == DIM_IS_ACTOR ? &key_value(&row->key, dim)->actor : NULL;
}

static const char *known_text(const struct row *row, enum dim dim, char buffer[TEXT_SIZE])
{
	const union dim_value *value;

	if (dim == DIM_TYPE)
		return row->types ? types_name(row->types) : type_name(row->key.type);
	value = key_value(&row->key, dim);
	switch (dim_table[dim].kind) {
	case DIM_IS_FRAME:
		return value->frame ? value->frame->text : NULL;
	case DIM_IS_STACK:
		return value->stack && value->stack->depth ? value->stack->frames[0]->text : NULL;
	case DIM_IS_ACTOR:
		return value->actor.name;
	case DIM_IS_NUMBER:
		snprintf(buffer, TEXT_SIZE, "%" PRIu64, value->number);
		return value->number == NUMBER_OTHER ? name_other : buffer;
	case DIM_IS_ADDRESS:
		snprintf(buffer, TEXT_SIZE, "0x%016" PRIx64, value->number);
		return value->number == NUMBER_OTHER ? name_other : value->number ? buffer : NULL;
	default:
		return value->name;
	}
}

const char *row_text(const struct row *row, enum dim dim, char buffer[TEXT_SIZE])
{
	const char *text = known_text(row, dim, buffer);

	return text ? text : name_unknown;
}

const char *row_place(const struct row *row, char buffer[TEXT_SIZE])
{
	static const char *const places[] = {
		[LOCKMON_PLACE_CPU] = "cpu",
		[LOCKMON_PLACE_NODE] = "node",
		[LOCKMON_PLACE_PROCESS] = "pid",
	};

	*buffer = '\0';
	if (row->place < ARRAY_SIZE(places) && places[row->place])
		snprintf(buffer, TEXT_SIZE, "%s %" PRIu32, places[row->place], row->place_id);
	return buffer;
}

static bool row_matches(const void *item, const void *key)
{
	const struct row *row = item;

	return !memcmp(&row->key, key, sizeof(row->key));
}

struct row *row_table_find(const struct row_table *table, const struct row_key *key)
{
	return hash_find(&table->index, hash_bytes(key, sizeof(*key)), row_matches, key);
}

struct row *row_table_add(struct row_table *table, const struct row *row)
{
	uint64_t hash = hash_bytes(&row->key, sizeof(row->key));
	struct row *sum = hash_find(&table->index, hash, row_matches, &row->key);

	if (!sum) {
		sum = xcalloc(1, sizeof(*sum));
		sum->key = row->key;
		table->rows = grow(table->rows, table->count, sizeof(struct row *));
		table->rows[table->count++] = sum;
		hash_insert(&table->index, hash, sum);
	}
	tally_add(&sum->tally, &row->tally);
	sum->types |= row->types;
	if (!sum->place && sum->key.address && sum->key.address != NUMBER_OTHER) {
		sum->place = row->place;
		sum->place_id = row->place_id;
	}
	return sum;
}

static void row_free(struct row *row)
{
	tally_release(&row->tally);
	free(row);
}

void row_table_retain(struct row_table *table, bool (*keep)(void *context, struct row *row),
		      void *context)
{
	size_t count = table->count;

	hash_release(&table->index);
	table->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct row *row = table->rows[i];

		if (!keep(context, row)) {
			row_free(row);
			continue;
		}
		table->rows[table->count++] = row;
		hash_insert(&table->index, hash_bytes(&row->key, sizeof(row->key)), row);
	}
}

void row_table_release(struct row_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		row_free(table->rows[i]);
	free(table->rows);
	hash_release(&table->index);
	*table = (struct row_table){};
}
