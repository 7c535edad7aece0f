// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/dim.h"
#include "util/error.h"
#include "util/parse.h"

#define DIM(name, field, kind, ...) {					\
	name, #field, offsetof(struct row_key, field), sizeof(((struct row_key *)0)->field), \
	DIM_IS_##kind, __VA_ARGS__					\
}

const struct dim_info dim_table[DIM_COUNT] = {
	[DIM_LOCK] = DIM("lock", lock, NAME, LOCKMON_DIM_LOCK, .kept_until = LOCKMON_DETAIL_LOCK),
	[DIM_ADDRESS] = DIM("address", address, ADDRESS, LOCKMON_DIM_ADDRESS,
			    .flags = DIM_OF_EVERY_WAITER, .shown_with = BIT(DIM_LOCK)),
	[DIM_TYPE] = DIM("type", type, TYPE, .kept_until = LOCKMON_DETAIL_TYPE),
	[DIM_CALLER] = DIM("caller", caller, FRAME, .flags = DIM_DERIVED, .needs = BIT(DIM_STACK)),
	[DIM_STACK] = DIM("stack", stack, STACK, LOCKMON_DIM_STACK, .title = NULL),
	[DIM_TASK] = DIM("task", task, ACTOR, LOCKMON_DIM_TASK,
			 .flags = DIM_OF_EVERY_WAITER, .id_key = "tid"),
	[DIM_PROCESS] = DIM("process", process, ACTOR, LOCKMON_DIM_PROCESS,
			    .flags = DIM_OF_EVERY_WAITER, .id_key = "pid"),
	[DIM_CGROUP] = DIM("cgroup", cgroup, NAME, LOCKMON_DIM_CGROUP,
			   .kept_until = LOCKMON_DETAIL_CGROUP),
	[DIM_CPU] = DIM("cpu", cpu, NUMBER, LOCKMON_DIM_CPU, .flags = DIM_OF_EVERY_WAITER),
	[DIM_HOLDER] = DIM("holder", holder, ACTOR, LOCKMON_DIM_HOLDER,
			   .flags = DIM_OF_EVERY_WAITER, .id_key = "holder_tid"),
	[DIM_HOLDER_STACK] = DIM("holder-stack", holder_stack, STACK, LOCKMON_DIM_HOLDER_STACK,
				 .flags = DIM_EXPENSIVE | DIM_OF_EVERY_WAITER,
				 .needs = BIT(DIM_HOLDER), .title = "holder's stack"),
	[DIM_USER_STACK] = DIM("user-stack", user_stack, STACK, LOCKMON_DIM_USER_STACK,
			       .flags = DIM_EXPENSIVE, .title = "user stack"),
	[DIM_HOLDER_CGROUP] = DIM("holder-cgroup", holder_cgroup, NAME, LOCKMON_DIM_HOLDER_CGROUP,
				  .flags = DIM_OF_EVERY_WAITER, .needs = BIT(DIM_HOLDER)),
	[DIM_HOLDER_STATE] = DIM("holder-state", holder_state, NAME, LOCKMON_DIM_HOLDER_STATE,
				 .flags = DIM_EXPENSIVE | DIM_OF_EVERY_WAITER,
				 .needs = BIT(DIM_HOLDER)),
};

void key_project(struct row_key *key, uint32_t dims)
{
	for_each_dim(dim, ~dims)
		memset((char *)key + dim_table[dim].offset, 0, dim_table[dim].size);
	if (!(dims & BIT(DIM_LOCK)))
		key->cache = NULL;
}

int dim_parse(const char *name)
{
	char *all;

	for_each_dim(dim, DIMS_ALL) {
		if (keyword_is(name, dim_table[dim].name))
			return dim;
	}
	all = dims_text(DIMS_ALL, ", ");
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

void dim_list_add_set(struct dim_list *list, uint32_t dims)
{
	for_each_dim(dim, dims)
		dim_list_add(list, dim);
}

void dim_list_add_shown(struct dim_list *list, uint32_t available)
{
	for (size_t i = 0; i < list->count; i++)
		dim_list_add_set(list, dim_table[list->items[i]].shown_with & available);
}

char *dims_text(uint32_t dims, const char *separator)
{
	char *text = NULL;

	for_each_dim(dim, dims)
		text = join(text, separator, dim_table[dim].name);
	return text ? text : xstrdup("");
}

uint32_t dims_of_kind(enum dim_kind kind)
{
	uint32_t dims = 0;

	for_each_dim(dim, DIMS_ALL)
		dims |= dim_table[dim].kind == kind ? BIT(dim) : 0;
	return dims;
}

uint32_t dims_with_flag(uint32_t flag)
{
	uint32_t dims = 0;

	for_each_dim(dim, DIMS_ALL)
		dims |= dim_table[dim].flags & flag ? BIT(dim) : 0;
	return dims;
}

uint32_t dims_default(void)
{
	return dims_from_protocol(LOCKMON_DEFAULT_DIMS);
}

uint32_t dims_lost_at(unsigned int detail)
{
	uint32_t dims = 0;

	for_each_dim(dim, detail == LOCKMON_DETAIL_FULL ? 0 : DIMS_ALL)
		dims |= dim_table[dim].kept_until < detail ? BIT(dim) : 0;
	return dims;
}

uint32_t dims_stored_for(uint32_t dims)
{
	uint32_t derived = dims & dims_with_flag(DIM_DERIVED);

	for_each_dim(dim, derived)
		dims |= dim_table[dim].needs;
	return dims & ~derived;
}

uint32_t dims_loaded_for(uint32_t dims)
{
	uint32_t loaded = dims;

	for_each_dim(dim, dims)
		loaded |= dim_table[dim].needs | dim_table[dim].shown_with;
	return dims_stored_for(loaded);
}

uint64_t dims_to_protocol(uint32_t dims)
{
	uint64_t bits = 0;

	for_each_dim(dim, dims)
		bits |= dim_table[dim].protocol;
	return bits;
}

uint32_t dims_from_protocol(uint64_t bits)
{
	uint32_t dims = BIT(DIM_TYPE);

	for_each_dim(dim, DIMS_ALL)
		dims |= bits & dim_table[dim].protocol ? BIT(dim) : 0;
	return dims;
}
