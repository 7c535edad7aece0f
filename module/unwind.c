// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "memory.h"
#include "unwind.h"

#define RULES	16384
#define WAYS	3

/* How to find the end of a frame: the address just above its return address. */
enum rule_kind {
	RULE_SP,		/* sp + offset */
	RULE_BP,		/* bp + offset */
	RULE_SP_INDIRECT,	/* *sp + offset, where the stack was switched */
	RULE_REGS,		/* an entry to the kernel: pt_regs at sp + offset */
	RULE_LAST,		/* the outermost frame */
	RULE_NOT_CODE,		/* not a frame at all: freed init text */
	RULE_UNPROVED,
};

/*
 * A rule is one word, so that it is never seen half written. From the top: the
 * kind (8 bits); how many words below the frame's end bp was saved, or 0 (8); the
 * offset (16); and the low half of the return address (32).
 */
#define RULE(kind, bp_slot, offset) ((u64)(kind) << 56 | (u64)(bp_slot) << 48 | (u64)(offset) << 32)
#define RULE_KIND(rule)		((rule) >> 56)
#define RULE_BP_SLOT(rule)	((u8)((rule) >> 48))
#define RULE_OFFSET(rule)	((u16)((rule) >> 32))

/*
 * ORC's entries are private, so a rule is learnt by having the kernel take one
 * step on a model stack. Its quarters are for frames found from sp, from bp, and
 * through a pointer at either. Each word points two quarters further on, so a
 * value that comes back says which word was read.
 */
#define QUARTER 512

struct rule_cache {
	u64 rules[RULES];
	unsigned long model[4 * QUARTER];
	/* ORC complains about bad frames only if the task is current. This never is. */
	struct task_struct nobody;
};

struct stack_bounds {
	unsigned long begin;
	unsigned long end;
};

static struct rule_cache *cache __read_mostly;
static DEFINE_PER_CPU(struct stack_bounds, irq_stack);

int lm_unwind_start(void)
{
	unsigned int i;

	cache = lm_alloc_large(sizeof(*cache));
	if (!cache)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(cache->model); i++)
		cache->model[i] = (unsigned long)cache->model + (i + 2 * QUARTER) * sizeof(long);
	return 0;
}

void lm_unwind_stop(void)
{
	vfree(cache);
	cache = NULL;
}

void lm_unwind_forget(void)
{
	unsigned int i;

	for (i = 0; cache && i < RULES; i++)
		WRITE_ONCE(cache->rules[i], 0);
}

/* The low bits of return addresses are as good as random. */
static __always_inline unsigned long rule_index(u32 address, unsigned int way)
{
	return (way ? hash_32(address + way, 32) >> 16 : address) % RULES;
}

/* Returns 0 if there is no rule. */
static __always_inline u64 find_rule(const u64 *rules, u32 address)
{
	unsigned int way;
	u64 rule = READ_ONCE(rules[rule_index(address, 0)]);

	if (likely((u32)rule == address))
		return rule;
	for (way = 1; way < WAYS; way++) {
		rule = READ_ONCE(rules[rule_index(address, way)]);
		if ((u32)rule == address)
			return rule;
	}
	return 0;
}

static void add_rule(u32 address, u64 rule)
{
	unsigned int way = 0;

	while (way < WAYS - 1 && READ_ONCE(cache->rules[rule_index(address, way)]))
		way++;
	WRITE_ONCE(cache->rules[rule_index(address, way)], rule | address);
}

static __always_inline unsigned long stack_word(unsigned long address)
{
	return READ_ONCE_NOCHECK(*(const unsigned long *)address);
}

static __always_inline struct stack_bounds task_stack(void)
{
	unsigned long begin = (unsigned long)task_stack_page(current);

	return (struct stack_bounds){ begin, begin + THREAD_SIZE };
}

static __always_inline bool holds(struct stack_bounds stack, unsigned long address)
{
	return address - stack.begin < stack.end - stack.begin;
}

/* Where a walk met an address with no rule. */
struct miss {
	unsigned long address;
	unsigned long ip;
	unsigned int position;
};

/*
 * Every read is between sp and the end of a stack that this context owns, and sp
 * only moves up or, once, to the task's stack. Given @miss, the walk is only a
 * search for something to learn.
 */
static __always_inline int walk(struct lm_frame *frames, unsigned int depth,
				struct lm_origin origin, struct miss *miss)
{
	unsigned long sp = (unsigned long)(origin.return_slot + 1), bp = origin.bp;
	struct lm_frame *frame = frames, *limit = frames + depth;
	unsigned long address = lm_origin_ip(origin);
	struct stack_bounds stack = task_stack();
	const u64 *rules = cache->rules;

	if (unlikely(!holds(stack, sp))) {
		stack = *this_cpu_ptr(&irq_stack);
		if (!holds(stack, sp))
			return -1;
	}
	frame->value = address;
	for (;;) {
		u64 rule = find_rule(rules, address);
		struct pt_regs *regs;
		unsigned long end;

		if (unlikely(!rule)) {
			if (miss)
				*miss = (struct miss){ address, frame->value, frame - frames };
			return -1;
		}
		if (likely(rule < RULE(RULE_BP, 0, 0))) {
			sp += RULE_OFFSET(rule);
			if (unlikely(sp > stack.end))
				return -1;
		} else if (RULE_KIND(rule) == RULE_REGS) {
			regs = (struct pt_regs *)(sp + RULE_OFFSET(rule));
			if ((unsigned long)(regs + 1) > stack.end)
				return -1;
			if (user_mode(regs) || !in_task() || frame + 1 == limit)
				return frame + 1 - frames;
			if (!holds((struct stack_bounds){ sp, stack.end }, regs->sp))
				return -1;
			sp = regs->sp;
			bp = regs->bp;
			(++frame)->value = regs->ip;
			/* Rules are for the instruction before an address, as after a call. */
			address = regs->ip + 1;
			continue;
		} else if (RULE_KIND(rule) <= RULE_SP_INDIRECT) {
			if (sp >= stack.end)
				return -1;
			end = (RULE_KIND(rule) == RULE_BP ? bp : stack_word(sp)) + RULE_OFFSET(rule);
			if (!holds(stack, end - 1)) {
				stack = task_stack();
				if (holds(stack, sp) || !holds(stack, end - 1))
					return -1;
				sp = stack.begin;
			}
			if (end - max_t(u8, RULE_BP_SLOT(rule), 1) * sizeof(long) < sp)
				return -1;
			sp = end;
		} else if (RULE_KIND(rule) == RULE_UNPROVED) {
			return -1;
		} else {
			return frame - frames + (RULE_KIND(rule) == RULE_LAST);
		}

		if (unlikely(++frame == limit))
			return depth;
		if (RULE_BP_SLOT(rule))
			bp = stack_word(sp - RULE_BP_SLOT(rule) * sizeof(long));
		address = stack_word(sp - sizeof(long));
		frame->value = address;
	}
}

int lm_unwind(struct lm_frame *frames, unsigned int depth, struct lm_origin origin)
{
	return walk(frames, depth, origin, NULL);
}

/* The address of the model's word that holds @value. */
static unsigned long model_source(unsigned long value)
{
	return value - 2 * QUARTER * sizeof(long);
}

static void start_on_model(struct unwind_state *state, unsigned long address)
{
	*state = (struct unwind_state){
		.stack_info = {
			.type = STACK_TYPE_TASK,
			.begin = cache->model,
			.end = cache->model + ARRAY_SIZE(cache->model),
		},
		.task = &cache->nobody,
		.ip = address,
		.sp = (unsigned long)&cache->model[0],
		.bp = (unsigned long)&cache->model[QUARTER],
	};
}

static u64 rule_for_code(unsigned long address)
{
	const unsigned long quarter = QUARTER * sizeof(long), base = (unsigned long)cache->model;
	unsigned long offset, kind, bp_slot = 0;
	struct unwind_state state;

	start_on_model(&state, address);
	unwind_next_frame(&state);
	/* This includes generated code, for which ORC only guesses. */
	if (state.error)
		return RULE(RULE_UNPROVED, 0, 0);
	if (unwind_done(&state))
		return RULE(RULE_LAST, 0, 0);

	if (state.regs) {
		offset = (unsigned long)state.regs - base;
		if (!state.full_regs || !state.signal || offset >= quarter ||
		    state.bp != state.regs->bp)
			return RULE(RULE_UNPROVED, 0, 0);
		return RULE(RULE_REGS, 0, offset);
	}

	kind = (state.sp - base) / quarter;
	offset = (state.sp - base) % quarter;
	if (state.bp != base + quarter) {
		bp_slot = (state.sp - model_source(state.bp)) / sizeof(long);
		if (!bp_slot || bp_slot > U8_MAX || bp_slot * sizeof(long) > offset)
			return RULE(RULE_UNPROVED, 0, 0);
	}
	if (kind > RULE_SP_INDIRECT || state.signal || offset < sizeof(long))
		return RULE(RULE_UNPROVED, 0, 0);
	return RULE(kind, bp_slot, offset);
}

/* For an address that is on the stack, but that the reference does not show. */
static u64 rule_for_stranger(unsigned long ip)
{
	struct unwind_state state;

	start_on_model(&state, ip);
	/* If it is code, it is a trampoline, standing in for the true return address. */
	return RULE(unwind_get_return_address(&state) ? RULE_UNPROVED : RULE_NOT_CODE, 0, 0);
}

static void learn_irq_stack(void)
{
	struct unwind_state state;

	if (in_nmi() || __this_cpu_read(irq_stack.end) ||
	    holds(task_stack(), (unsigned long)&state))
		return;
	unwind_start(&state, current, NULL, NULL);
	if (state.stack_info.type == STACK_TYPE_IRQ)
		*this_cpu_ptr(&irq_stack) = (struct stack_bounds){
			(unsigned long)state.stack_info.begin, (unsigned long)state.stack_info.end
		};
}

void lm_unwind_learn(const struct lm_frame *reference, unsigned int count, unsigned int depth,
		     struct lm_origin origin, struct lm_frame *scratch)
{
	unsigned int round;

	learn_irq_stack();
	for (round = 0; round < depth; round++) {
		struct miss miss = {};

		walk(scratch, depth, origin, &miss);
		if (!miss.address || miss.position > count ||
		    memcmp(scratch, reference, miss.position * sizeof(*scratch)))
			return;
		if (miss.position < count && reference[miss.position].value == miss.ip)
			add_rule(miss.address, rule_for_code(miss.address));
		else if (miss.position && miss.address == miss.ip)
			add_rule(miss.address, rule_for_stranger(miss.ip));
		else
			return;
	}
}
