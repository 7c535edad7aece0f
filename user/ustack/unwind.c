// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "ustack/arch.h"
#include "ustack/cursor.h"
#include "ustack/unwind.h"

#define MAX_LOCS	262144

/* The state for unwinding one sample. */
struct stack_walk {
	struct unwinder *unwinder;
	const struct addr_space *space;
	struct task_ids task;
	uint64_t time;
};

void unwinder_catch_up(struct unwinder *unwinder)
{
	uint64_t now = monotonic_now();
	struct map_event event;

	if (unwinder->events)
		map_events_begin(unwinder->events, now);
	while (unwinder->events && map_events_next(unwinder->events, &event)) {
		/* Open the file first, so that the mapping records its subvolume. */
		if (event.kind == EVENT_MAP) {
			event.task.parent = process_table_parent(&unwinder->processes, event.task.pid);
			dso_cache_preopen(&unwinder->dsos, &event.region, &event.task);
		}
		process_table_apply(&unwinder->processes, &event);
	}
	process_table_advance(&unwinder->processes, now);
	dso_cache_expire(&unwinder->dsos, now);
}

static int compare_locs(const void *left, const void *right)
{
	const struct code_loc *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->dso != b->dso)
		return (uintptr_t)a->dso < (uintptr_t)b->dso ? -1 : 1;
	return a->after_call - b->after_call;
}

static struct code_loc *add_loc(struct unwinder *unwinder, const struct code_loc *key)
{
	union elf_reply reply;
	bool has_rule = dso_request(key->dso, &unwinder->dsos.worker, READ_RULE,
				    key->address - key->after_call, &reply);
	size_t size = has_rule ? reply.rule.count * sizeof(struct rule_op) : 0;
	struct code_loc *loc = malloc(sizeof(*loc) + size);

	if (!loc)
		return NULL;
	*loc = *key;
	if (has_rule) {
		loc->has_rule = true;
		loc->outermost = reply.rule.outermost;
		loc->signal = reply.rule.signal;
		loc->op_count = reply.rule.count;
		memcpy(loc->ops, reply.rule.ops, size);
	}
	if (!tsearch(loc, &unwinder->locs, compare_locs)) {
		free(loc);
		return NULL;
	}
	loc->next_in_dso = loc->dso->locs;
	loc->dso->locs = loc;
	unwinder->loc_count++;
	return loc;
}

static struct code_loc *find_loc(const struct stack_walk *walk, uint64_t pc, bool after_call)
{
	struct unwinder *unwinder = walk->unwinder;
	/* A call that never returns may be the last thing in its function, or segment. */
	uint64_t inside = pc - after_call;
	struct mapping *mapping = addr_space_mapping(walk->space, inside, walk->time);
	struct code_loc key = { .after_call = after_call }, **found;

	if (mapping)
		key.dso = dso_cache_resolve(&unwinder->dsos, mapping, &walk->task);
	if (!key.dso)
		return NULL;
	key.address = dso_address(key.dso, inside - mapping->region.start +
						 mapping->region.offset) + after_call;
	found = tfind(&key, &unwinder->locs, compare_locs);
	if (found)
		return *found;
	return unwinder->loc_count < MAX_LOCS ? add_loc(unwinder, &key) : NULL;
}

/*
 * glibc has no unwind rule just after the system call in clone(), because the parent
 * and the child differ there. In the parent, the rule from just before the call still
 * applies.
 */
static const struct code_loc *rule_before_clone(const struct stack_walk *walk,
						const struct unwind_cursor *cursor)
{
	uint64_t call = cursor->regs[ARCH_PC] - ARCH_SYSCALL_SIZE;
	const struct code_loc *loc = cursor->regs[ARCH_RESULT] ? find_loc(walk, call, true) : NULL;

	return loc && loc->has_rule ? loc : NULL;
}

static void walk_stack(const struct stack_walk *walk, struct unwind_cursor *cursor,
		       struct unwound_stack *stack)
{
	bool after_call = false;

	while (stack->count < MAX_LOCS_IN_STACK) {
		struct code_loc *loc = find_loc(walk, cursor->regs[ARCH_PC], after_call);
		const struct code_loc *rule = loc;

		if (!loc)
			return;
		if (!loc->has_rule)
			rule = stack->count ? NULL : rule_before_clone(walk, cursor);
		stack->locs[stack->count++] = loc;
		stack->complete = rule && rule->outermost;
		if (!rule || stack->complete || !cursor_step(cursor, rule->ops, rule->op_count))
			return;
		after_call = !rule->signal;
	}
}

static int compare_stacks(const void *left, const void *right)
{
	const struct unwound_stack *a = left, *b = right;

	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	if (a->complete != b->complete)
		return a->complete - b->complete;
	return memcmp(a->locs, b->locs, a->count * sizeof(struct code_loc *));
}

static const struct unwound_stack *intern_stack(struct unwinder *unwinder,
						const struct unwound_stack *key)
{
	struct unwound_stack **found = tfind(key, &unwinder->stacks, compare_stacks), *stack;
	size_t size = sizeof(*key) + key->count * sizeof(struct code_loc *);

	if (found)
		return *found;
	stack = unwinder->stack_count < MAX_STACKS ? malloc(size) : NULL;
	if (!stack)
		return NULL;
	memcpy(stack, key, size);
	if (!tsearch(stack, &unwinder->stacks, compare_stacks)) {
		free(stack);
		return NULL;
	}
	stack->number = ++unwinder->stack_count;
	return stack;
}

bool unwind_sample(struct unwinder *unwinder, const struct lockmon_sample *sample,
		   const uint8_t *bytes, size_t size, const struct unwound_stack **stack)
{
	struct stack_walk walk = {
		.unwinder = unwinder,
		.task = { .pid = sample->pid, .tid = sample->tid },
		.time = sample->time,
	};
	enum addr_space_state state = addr_space_find(&unwinder->processes, &walk.task, walk.time,
						      &walk.space);
	union {
		char room[sizeof(struct unwound_stack) +
			  MAX_LOCS_IN_STACK * sizeof(struct code_loc *)];
		struct unwound_stack stack;
	} found = { 0 };
	struct unwind_cursor cursor;

	if (state == SPACE_READY) {
		cursor_start(&cursor, sample, bytes, size);
		walk_stack(&walk, &cursor, &found.stack);
	}
	*stack = found.stack.count ? intern_stack(unwinder, &found.stack) : NULL;
	return state != SPACE_PENDING;
}

static void free_loc(void *node)
{
	struct code_loc *loc = node;

	free(loc->names);
	free(loc);
}

void unwinder_clear(struct unwinder *unwinder)
{
	tdestroy(unwinder->stacks, free);
	tdestroy(unwinder->locs, free_loc);
	process_table_clear(&unwinder->processes);
	dso_cache_clear(&unwinder->dsos);
}
