// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "model/caller.h"
#include "model/stack.h"
#include "util/hash.h"
#include "util/text.h"

/*
 * The fields that identify a frame. It has no padding, so it can be hashed and compared as
 * bytes.
 */
struct frame_key {
	const char *symbol;
	const char *module;
	const char *file;
	uint64_t position;
	uint32_t line;
	uint16_t user;
	uint16_t inlined;
};

struct frame_list {
	const struct frame *const *frames;
	size_t depth;
	bool truncated;
};

static struct hash_set frame_set, stack_set;

static bool is_compiler_suffix(const char *text)
{
	static const char *const words[] = {
		"isra", "constprop", "part", "cold", "llvm", "lto_priv", "localalias",
	};
	size_t length = strcspn(text, ".+");

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (length == strlen(words[i]) && !strncmp(text, words[i], length))
			return true;
	}
	return length && strspn(text, "0123456789") == length;
}

size_t symbol_base_length(const char *symbol)
{
	const char *dot = strchr(symbol, '.');

	while (dot && (dot == symbol || !is_compiler_suffix(dot + 1)))
		dot = strchr(dot + 1, '.');
	return dot ? (size_t)(dot - symbol) : strlen(symbol);
}

static struct frame_key frame_key(const struct frame *frame)
{
	return (struct frame_key){
		.symbol = frame->symbol,
		.module = frame->module,
		.file = frame->file,
		.position = frame->symbol || frame->module ? frame->offset : frame->address,
		.line = frame->line,
		.user = frame->user,
		.inlined = frame->inlined,
	};
}

static bool frame_matches(const void *item, const void *key)
{
	struct frame_key own = frame_key(item);

	return !memcmp(&own, key, sizeof(own));
}

static const char *describe(const struct frame *frame)
{
	const char *inlined = frame->inlined ? " [inlined]" : "";
	char offset[TEXT_SIZE] = "";

	if (frame->offset)
		snprintf(offset, sizeof(offset), "+%#" PRIx64, frame->offset);
	if (!frame->symbol && frame->module)
		return intern_format("%s%s", basename(frame->module), offset);
	if (!frame->symbol)
		return frame->address ? intern_format("%#" PRIx64, frame->address) : name_unknown;
	if (frame->file)
		return intern_format("%s (%s:%" PRIu32 ")%s", frame->symbol, frame->file,
				     frame->line, inlined);
	if (frame->module)
		return intern_format("%s%s [%s]%s", frame->symbol, offset, basename(frame->module),
				     inlined);
	return intern_format("%s%s%s", frame->symbol, offset, inlined);
}

/* Leaves ->function and ->locking to the caller. */
static struct frame *frame_store(const struct frame *wanted)
{
	struct frame_key key = frame_key(wanted);
	uint64_t hash = hash_bytes(&key, sizeof(key));
	struct frame *frame = hash_find(&frame_set, hash, frame_matches, &key);

	if (frame)
		return frame;
	frame = xcalloc(1, sizeof(*frame));
	*frame = *wanted;
	frame->function = NULL;
	frame->ambiguous = false;
	frame->serial = (uint32_t)frame_set.used;
	frame->text = describe(frame);
	hash_insert(&frame_set, hash, frame);
	return frame;
}

static const struct frame *function_of(const struct frame *frame)
{
	const char *symbol = frame->symbol;
	struct frame *function = frame_store(&(struct frame){
		.symbol = symbol ? intern_sanitized(symbol, symbol_base_length(symbol)) : NULL,
		.module = frame->module,
		.user = frame->user,
	});

	if (!function->function) {
		function->function = function;
		function->locking = !function->user &&
				    is_locking_code(function->symbol, function->module);
		function->waiting = !function->user &&
				    is_waiting_code(function->symbol, function->module);
		function->scheduler = function->waiting && is_scheduler_code(function->symbol);
	}
	return function;
}

const struct frame *frame_intern(const struct frame *wanted)
{
	struct frame *frame = frame_store(wanted);

	if (wanted->address && frame->address != wanted->address) {
		frame->ambiguous |= frame->address != 0;
		frame->address = frame->ambiguous ? 0 : wanted->address;
	}
	if (!frame->function) {
		frame->function = function_of(frame);
		frame->locking = frame->function->locking;
	}
	return frame;
}

const struct frame *frame_unknown(void)
{
	return frame_intern(&(struct frame){});
}

static bool stack_matches(const void *item, const void *key)
{
	const struct frame_list *list = key;
	const struct stack *stack = item;

	return stack->depth == list->depth && stack->truncated == list->truncated &&
	       !memcmp(stack->frames, list->frames, list->depth * sizeof(const struct frame *));
}

const struct stack *stack_intern_marked(const struct frame *const *frames, size_t depth,
					bool truncated)
{
	struct frame_list list = { frames, MIN(depth, STACK_MAX_DEPTH), truncated };
	size_t size = list.depth * sizeof(const struct frame *);
	struct stack *stack;
	uint64_t hash;

	if (!depth)
		return stack_empty();
	hash = hash_bytes(frames, size);
	stack = hash_find(&stack_set, hash, stack_matches, &list);
	if (stack)
		return stack;
	stack = xcalloc(1, sizeof(*stack) + size);
	stack->serial = (uint32_t)stack_serials();
	stack->depth = (uint16_t)list.depth;
	stack->truncated = truncated;
	memcpy(stack->frames, frames, size);
	hash_insert(&stack_set, hash, stack);
	return stack;
}

const struct stack *stack_intern(const struct frame *const *frames, size_t depth)
{
	return stack_intern_marked(frames, depth, false);
}

const struct stack *stack_intern_captured(const struct frame *const *frames, size_t depth,
					  size_t limit)
{
	const struct frame *last = depth && depth == limit ? frames[depth - 1] : NULL;

	return stack_intern_marked(frames, depth,
				   last && !last->user && !is_outermost_code(last->symbol));
}

const struct stack *stack_empty(void)
{
	static const struct stack empty;

	return &empty;
}

const struct stack *stack_other(void)
{
	static const struct stack *other;

	if (!other) {
		const struct frame *frame = frame_intern(&(struct frame){ .symbol = name_other });

		other = stack_intern(&frame, 1);
	}
	return other;
}

size_t frame_serials(void)
{
	return frame_set.used;
}

size_t stack_serials(void)
{
	/* The empty stack is number 0, and is not in the set. */
	return stack_set.used + 1;
}

void stacks_retain(const struct hash_set *addresses)
{
	uint32_t frames = 0, stacks = 0;

	hash_retain(&frame_set, addresses);
	hash_retain(&stack_set, addresses);
	for (size_t i = 0; i < frame_set.size; i++) {
		struct frame *frame = frame_set.slots[i].item;

		if (frame)
			frame->serial = frames++;
	}
	for (size_t i = 0; i < stack_set.size; i++) {
		struct stack *stack = stack_set.slots[i].item;

		if (stack)
			stack->serial = ++stacks;
	}
}

size_t stack_caller(const struct stack *stack)
{
	bool asleep = stack->depth && stack->frames[0]->function->scheduler;
	size_t caller = 0;

	/* Skip a nameless frame if more locking code follows it: it is a probe's trampoline. */
	for (size_t i = 0; i < stack->depth; i++) {
		if (stack->frames[i]->locking || (asleep && stack->frames[i]->function->waiting))
			caller = i + 1;
		else if (stack->frames[i]->symbol)
			break;
	}
	return caller;
}

const struct frame *stack_caller_frame(const struct stack *stack)
{
	size_t caller = stack_caller(stack);

	return caller < stack->depth ? stack->frames[caller] : frame_unknown();
}

const struct stack *stack_before_waking(const struct stack *stack)
{
	size_t first = 0;

	while (stack && first + 1 < stack->depth && is_waking_code(stack->frames[first]->function->symbol))
		first++;
	return first ? stack_intern_marked(stack->frames + first, stack->depth - first,
					   stack->truncated) : stack;
}
