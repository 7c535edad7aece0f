// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "ustack/arch.h"
#include "ustack/step.h"
#include "ustack/unwind.h"

#define MAX_SITES	262144

/* One sample on its way. */
struct walk {
	struct unwinder *unwinder;
	const struct space *space;
	struct owner owner;
	uint64_t time;
};

void unwinder_catch_up(struct unwinder *unwinder)
{
	uint64_t now = monotonic_now();
	struct event event;

	if (unwinder->events)
		events_begin(unwinder->events, now);
	while (unwinder->events && events_next(unwinder->events, &event)) {
		spaces_apply(&unwinder->spaces, &event);
		if (event.kind != EVENT_MAP)
			continue;
		event.owner.parent = spaces_parent(&unwinder->spaces, event.owner.pid);
		objects_notice(&unwinder->objects, &event.region, &event.owner);
	}
	spaces_advance(&unwinder->spaces, now);
	objects_advance(&unwinder->objects, now);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->object != b->object)
		return (uintptr_t)a->object < (uintptr_t)b->object ? -1 : 1;
	return a->after_call - b->after_call;
}

static struct site *add_site(struct unwinder *unwinder, const struct site *key)
{
	union reader_answer answer;
	bool has_rule = object_ask(key->object, &unwinder->objects.reader, READ_RULE,
				   key->address - key->after_call, &answer);
	size_t size = has_rule ? answer.rule.count * sizeof(struct rule_op) : 0;
	struct site *site = malloc(sizeof(*site) + size);

	if (!site)
		return NULL;
	*site = *key;
	if (has_rule) {
		site->has_rule = true;
		site->outermost = answer.rule.outermost;
		site->signal = answer.rule.signal;
		site->op_count = answer.rule.count;
		memcpy(site->ops, answer.rule.ops, size);
	}
	if (!tsearch(site, &unwinder->sites, compare_sites)) {
		free(site);
		return NULL;
	}
	unwinder->site_count++;
	return site;
}

static struct site *find_site(const struct walk *walk, uint64_t pc, bool after_call)
{
	struct unwinder *unwinder = walk->unwinder;
	/* A call that never returns may be the last thing in its function, or segment. */
	uint64_t inside = pc - after_call;
	struct mapping *mapping = space_mapping(walk->space, inside, walk->time);
	struct site key = { .after_call = after_call }, **found;

	if (mapping)
		key.object = objects_resolve(&unwinder->objects, mapping, &walk->owner);
	if (!key.object)
		return NULL;
	key.address = object_address(key.object, inside - mapping->region.start +
						 mapping->region.offset) + after_call;
	found = tfind(&key, &unwinder->sites, compare_sites);
	if (found)
		return *found;
	return unwinder->site_count < MAX_SITES ? add_site(unwinder, &key) : NULL;
}

/*
 * glibc gives no rule just after the system call in clone(), where parent and
 * child differ. For the parent, the rule from just before still holds.
 */
static const struct site *rule_before_clone(const struct walk *walk, const struct cursor *cursor)
{
	uint64_t call = cursor->regs[ARCH_PC] - ARCH_SYSCALL_SIZE;
	const struct site *site = cursor->regs[ARCH_RESULT] ? find_site(walk, call, true) : NULL;

	return site && site->has_rule ? site : NULL;
}

static void walk_stack(const struct walk *walk, struct cursor *cursor, struct stack *stack)
{
	bool after_call = false;

	while (stack->count < MAX_SITES_IN_STACK) {
		struct site *site = find_site(walk, cursor->regs[ARCH_PC], after_call);
		const struct site *rule = site;

		if (!site)
			return;
		if (!site->has_rule)
			rule = stack->count ? NULL : rule_before_clone(walk, cursor);
		stack->sites[stack->count++] = site;
		stack->complete = rule && rule->outermost;
		if (!rule || stack->complete || !cursor_step(cursor, rule->ops, rule->op_count))
			return;
		after_call = !rule->signal;
	}
}

static int compare_stacks(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	if (a->complete != b->complete)
		return a->complete - b->complete;
	return memcmp(a->sites, b->sites, a->count * sizeof(struct site *));
}

static const struct stack *intern(struct unwinder *unwinder, const struct stack *key)
{
	struct stack **found = tfind(key, &unwinder->stacks, compare_stacks), *stack;
	size_t size = sizeof(*key) + key->count * sizeof(struct site *);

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

bool unwind(struct unwinder *unwinder, const struct lockmon_sample *sample,
	    const uint8_t *bytes, size_t size, const struct stack **stack)
{
	struct walk walk = {
		.unwinder = unwinder,
		.owner = { .pid = sample->pid, .tid = sample->tid },
		.time = sample->time,
	};
	enum space_state state = spaces_find(&unwinder->spaces, &walk.owner, walk.time,
					     &walk.space);
	union {
		char room[sizeof(struct stack) + MAX_SITES_IN_STACK * sizeof(struct site *)];
		struct stack stack;
	} found = { 0 };
	struct cursor cursor;

	if (state == SPACE_READY) {
		cursor_start(&cursor, sample, bytes, size);
		walk_stack(&walk, &cursor, &found.stack);
	}
	*stack = found.stack.count ? intern(unwinder, &found.stack) : NULL;
	return state != SPACE_PENDING;
}

static void free_site(void *node)
{
	struct site *site = node;

	free(site->names);
	free(site);
}

void unwinder_clear(struct unwinder *unwinder)
{
	tdestroy(unwinder->stacks, free);
	tdestroy(unwinder->sites, free_site);
	spaces_clear(&unwinder->spaces);
	objects_clear(&unwinder->objects);
}
