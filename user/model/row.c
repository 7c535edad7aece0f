// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/row.h"
#include "model/type.h"
#include "util/error.h"
#include "util/parse.h"

struct dim_info {
	const char *name;
	const char *key;
	size_t offset;		/* of its field in struct row_key */
	size_t size;
};

#define DIM(name, field) \
	{ name, #field, offsetof(struct row_key, field), sizeof(((struct row_key *)0)->field) }

static const struct dim_info dim_infos[DIM_COUNT] = {
	[DIM_LOCK]		= DIM("lock", lock),
	[DIM_ADDRESS]		= DIM("address", address),
	[DIM_TYPE]		= DIM("type", type),
	[DIM_CALLER]		= DIM("caller", caller),
	[DIM_STACK]		= DIM("stack", stack),
	[DIM_TASK]		= DIM("task", task),
	[DIM_PROCESS]		= DIM("process", process),
	[DIM_CGROUP]		= DIM("cgroup", cgroup),
	[DIM_CPU]		= DIM("cpu", cpu),
	[DIM_HOLDER]		= DIM("holder", holder),
	[DIM_HOLDER_STACK]	= DIM("holder-stack", holder_stack),
	[DIM_USER_STACK]	= DIM("user-stack", user_stack),
};

const char *dim_name(enum dim dim)
{
	return dim_infos[dim].name;
}

const char *dim_key(enum dim dim)
{
	return dim_infos[dim].key;
}

int dim_parse(const char *name)
{
	char *all;

	for (int dim = 0; dim < DIM_COUNT; dim++) {
		if (keyword_is(name, dim_infos[dim].name))
			return dim;
	}
	all = dims_text(DIMS_ALL);
	fail("unknown dimension '%s'; choose from %s", name, all);
	free(all);
	return -1;
}

void dim_list_add(struct dim_list *list, enum dim dim)
{
	if (!(list->set & BIT(dim)))
		list->items[list->count++] = dim;
	list->set |= BIT(dim);
}

char *dims_text(uint32_t dims)
{
	char *text = NULL;

	for (int dim = 0; dim < DIM_COUNT; dim++) {
		if (dims & BIT(dim))
			text = join(text, ",", dim_infos[dim].name);
	}
	return text ? text : xstrdup("");
}

bool lock_is_exact(const char *lock)
{
	return lock && lock != name_unknown && lock != name_other && *lock != '&';
}

void row_key_project(struct row_key *key, uint32_t dims)
{
	for (uint32_t left = DIMS_ALL & ~dims; left; left &= left - 1) {
		const struct dim_info *info = &dim_infos[__builtin_ctz(left)];

		memset((char *)key + info->offset, 0, info->size);
	}
}

uint32_t detail_lost_dims(unsigned int detail)
{
	switch (detail) {
	case LOCKMON_DETAIL_FULL:
		return 0;
	case LOCKMON_DETAIL_CGROUP:
		return DIMS_ALL & ~(BIT(DIM_TYPE) | BIT(DIM_LOCK) | BIT(DIM_CGROUP));
	case LOCKMON_DETAIL_LOCK:
		return DIMS_ALL & ~(BIT(DIM_TYPE) | BIT(DIM_LOCK));
	default:
		return DIMS_ALL & ~BIT(DIM_TYPE);
	}
}

const struct stack *row_stack(const struct row *row, enum dim dim)
{
	return dim == DIM_STACK ? row->key.stack :
	       dim == DIM_HOLDER_STACK ? row->key.holder_stack :
	       dim == DIM_USER_STACK ? row->key.user_stack : NULL;
}

const struct actor *row_actor(const struct row *row, enum dim dim)
{
	return dim == DIM_TASK ? &row->key.task :
	       dim == DIM_PROCESS ? &row->key.process :
	       dim == DIM_HOLDER ? &row->key.holder : NULL;
}

static const char *known_text(const struct row *row, enum dim dim, char buffer[TEXT_SIZE])
{
	const struct stack *stack = row_stack(row, dim);
	const struct row_key *key = &row->key;

	switch (dim) {
	case DIM_LOCK:
		return key->lock;
	case DIM_CGROUP:
		return key->cgroup;
	case DIM_TYPE:
		return row->types ? types_name(row->types) : type_name(key->type);
	case DIM_CALLER:
		return key->caller ? key->caller->text : NULL;
	case DIM_ADDRESS:
		if (key->address == ADDRESS_OTHER)
			return name_other;
		snprintf(buffer, TEXT_SIZE, "0x%016" PRIx64, key->address);
		return key->address ? buffer : NULL;
	case DIM_CPU:
		snprintf(buffer, TEXT_SIZE, "%" PRIu32, key->cpu);
		return key->cpu == CPU_OTHER ? name_other : buffer;
	case DIM_TASK:
	case DIM_PROCESS:
	case DIM_HOLDER:
		return row_actor(row, dim)->name;
	default:
		return stack && stack->depth ? stack->frames[0]->text : NULL;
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
	if (!sum->place && sum->key.address && sum->key.address != ADDRESS_OTHER) {
		sum->place = row->place;
		sum->place_id = row->place_id;
	}
	return sum;
}

void row_table_release(struct row_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		tally_release(&table->rows[i]->tally);
		free(table->rows[i]);
	}
	free(table->rows);
	hash_release(&table->index);
	*table = (struct row_table){};
}
