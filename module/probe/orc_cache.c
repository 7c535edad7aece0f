// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "probe/context.h"
#include "probe/orc_cache.h"
#include "util/memory.h"

#define RULES	16384
#define WAYS	3

/*
 * How to find the end of a frame: the address just above its return address. Each
 * kind is a bit, to be tested where it lies.
 */
enum rule_kind {
	RULE_NONE,
	RULE_SP = 0x01,			/* sp + offset */
	RULE_BP = 0x02,			/* bp + offset */
	RULE_SP_INDIRECT = 0x04,	/* *sp + offset, where the stack was switched */
	RULE_REGS = 0x08,		/* an entry to the kernel: pt_regs at sp + offset */
	RULE_LAST = 0x10,		/* the outermost frame */
	RULE_NOT_CODE = 0x20,		/* not a frame at all: freed init text */
	RULE_UNPROVED = 0x40,
};

/*
 * A rule is 32 bits: the offset, the kind, and where bp was saved, in words from the
 * frame's end or 0. A cache entry is a rule above the low half of its address, and
 * is read and written whole.
 */
#define KIND_SHIFT	16
#define BP_SHIFT	24

static s32 make_rule(enum rule_kind kind, u16 offset, s8 bp_slot)
{
	return (u32)bp_slot << BP_SHIFT | kind << KIND_SHIFT | offset;
}

static __always_inline bool rule_is(long rule, enum rule_kind kind)
{
	return rule & kind << KIND_SHIFT;
}

/*
 * ORC's entries are private, so a rule is learnt by having the kernel take one
 * step on a model stack. Its quarters are for frames found from sp, from bp, and
 * through a pointer at either. Each word points two quarters further on, so a
 * value that comes back says which word was read.
 */
#define QUARTER 512

struct rule_cache {
	s64 entries[RULES];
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
static DEFINE_PER_CPU(unsigned int, evictions);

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
		WRITE_ONCE(cache->entries[i], 0);
}

/* The low bits of return addresses are as good as random. */
static __always_inline unsigned long rule_index(u32 address, unsigned int way)
{
	return (way ? (address + way) * GOLDEN_RATIO_32 >> 16 : address) % RULES;
}

/* As READ_ONCE(), which would cost an instruction for the address. */
static __always_inline s64 read_entry(const s64 *entries, u32 address, unsigned int way)
{
	s64 entry;

	asm("movq %1, %0" : "=r" (entry) : "m" (entries[rule_index(address, way)]));
	return entry;
}

static __always_inline long find_rule(const s64 *entries, u32 address)
{
	s64 entry = read_entry(entries, address, 0);

	BUILD_BUG_ON(WAYS != 3);
	if (unlikely((u32)entry != address)) {
		entry = read_entry(entries, address, 1);
		if ((u32)entry != address)
			entry = read_entry(entries, address, 2);
		if ((u32)entry != address)
			entry = 0;
	}
	entry >>= 32;
	/* Or the compiler keeps both the entry and the rule. */
	OPTIMIZER_HIDE_VAR(entry);
	return entry;
}

static void add_rule(u32 address, s32 rule)
{
	s64 entry = (u64)rule << 32 | address;
	unsigned int way;

	for (way = 0; way < WAYS; way++)
		if (!cmpxchg(&cache->entries[rule_index(address, way)], 0, entry))
			return;
	way = raw_cpu_inc_return(evictions) % WAYS;
	WRITE_ONCE(cache->entries[rule_index(address, way)], entry);
}

static __always_inline unsigned long stack_word(unsigned long address)
{
	return *(const unsigned long *)address;
}

static __always_inline unsigned long task_stack_end(void)
{
	return (unsigned long)task_stack_page(current) + THREAD_SIZE;
}

static __always_inline bool on_task_stack(unsigned long address)
{
	return address - (unsigned long)task_stack_page(current) < THREAD_SIZE;
}

/* Where a walk met an address with no rule. */
struct miss {
	unsigned long address;
	struct lm_frame *frame;
};

/*
 * Fills in frames from @frame on, and returns where it stopped, or NULL.
 *
 * Every read lies between sp and the end of a stack that this context owns, and sp
 * only moves up or, once, to the task's stack.
 */
static __always_inline struct lm_frame *walk(struct lm_frame *frame, const struct lm_frame *limit,
					     struct lm_origin origin, struct miss *miss)
{
	unsigned long sp = (unsigned long)(origin.return_slot + 1), end = task_stack_end();
	unsigned long bp = origin.bp, base;
	const s64 *entries = cache->entries;
	u32 address = lm_origin_ip(origin);
	struct pt_regs *regs;
	long rule;

	if (unlikely(!on_task_stack(sp))) {
		end = raw_cpu_read(irq_stack.end);
		if (sp < raw_cpu_read(irq_stack.begin) || sp >= end)
			return NULL;
	}
	frame++->value = address;
	for (;;) {
		rule = find_rule(entries, address);
		if (likely(rule_is(rule, RULE_SP)))
			goto step;
		base = bp;
		if (likely(rule_is(rule, RULE_BP)))
			goto rebase;

		if (likely(rule_is(rule, RULE_REGS))) {
			regs = (struct pt_regs *)(sp + (u16)rule);
			if ((unsigned long)(regs + 1) > end)
				return NULL;
			if (likely(user_mode(regs)) || !lm_in_task() || frame == limit)
				return frame;
			if (regs->sp <= sp || regs->sp > end)
				return NULL;
			sp = regs->sp;
			bp = regs->bp;
			frame++->value = regs->ip;
			/* Rules are for the instruction before an address, as after a call. */
			address = regs->ip + 1;
			continue;
		}
		if (rule_is(rule, RULE_LAST))
			return frame;
		/* Or the compiler works out frame - 1 at every step. */
		OPTIMIZER_HIDE_VAR(frame);
		if (rule_is(rule, RULE_NOT_CODE))
			return frame - 1;
		if (miss && !rule)
			*miss = (struct miss){ (s32)address, frame - 1 };
		if (!rule_is(rule, RULE_SP_INDIRECT) || sp == end)
			return NULL;
		base = stack_word(sp);
rebase:
		if (unlikely(base < sp || base > end)) {
			if (end == task_stack_end() || !on_task_stack(base))
				return NULL;
			end = task_stack_end();
		}
		sp = base;
step:
		sp += (u16)rule;
		if (unlikely(sp > end))
			return NULL;
		if (rule >> BP_SHIFT)
			bp = stack_word(sp + (rule >> BP_SHIFT) * sizeof(long));
		if (unlikely(frame == limit))
			return frame;
		address = *(const u32 *)(sp - sizeof(long));
		frame++->value = address;
	}
}

struct lm_frame *lm_unwind(struct lm_frame *frames, const struct lm_frame *limit,
			   struct lm_origin origin)
{
	return walk(frames, limit, origin, NULL);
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

static s32 rule_for_code(unsigned long address)
{
	const unsigned long quarter = QUARTER * sizeof(long), base = (unsigned long)cache->model;
	unsigned long offset, from, bp_depth = 0;
	struct unwind_state state;

	start_on_model(&state, address);
	unwind_next_frame(&state);
	/* This includes generated code, for which ORC only guesses. */
	if (state.error)
		return make_rule(RULE_UNPROVED, 0, 0);
	if (unwind_done(&state))
		return make_rule(RULE_LAST, 0, 0);

	if (state.regs) {
		offset = (unsigned long)state.regs - base;
		if (!state.full_regs || !state.signal || offset >= quarter ||
		    state.bp != state.regs->bp)
			return make_rule(RULE_UNPROVED, 0, 0);
		return make_rule(RULE_REGS, offset, 0);
	}

	from = (state.sp - base) / quarter;
	offset = (state.sp - base) % quarter;
	if (state.bp != base + quarter) {
		bp_depth = state.sp - model_source(state.bp);
		if (!bp_depth || bp_depth > offset || bp_depth > S8_MAX * sizeof(long))
			return make_rule(RULE_UNPROVED, 0, 0);
	}
	if (from > ilog2(RULE_SP_INDIRECT) || state.signal || offset < sizeof(long))
		return make_rule(RULE_UNPROVED, 0, 0);
	return make_rule(RULE_SP << from, offset, -(bp_depth / sizeof(long)));
}

/* For an address that is on the stack, but that the reference does not show. */
static s32 rule_for_stranger(unsigned long address)
{
	struct unwind_state state;

	start_on_model(&state, address);
	/* If it is code, it is a trampoline, standing in for the true return address. */
	return make_rule(unwind_get_return_address(&state) ? RULE_UNPROVED : RULE_NOT_CODE, 0, 0);
}

static void learn_irq_stack(void)
{
	struct unwind_state state;

	if (in_nmi() || __this_cpu_read(irq_stack.end) || on_task_stack((unsigned long)&state))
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
		unsigned int position;

		walk(scratch, scratch + depth, origin, &miss);
		if (!miss.frame)
			return;
		position = miss.frame - scratch;
		if (position > count || memcmp(scratch, reference, position * sizeof(*scratch)))
			return;
		if (position < count && reference[position].value == miss.frame->value)
			add_rule(miss.address, rule_for_code(miss.address));
		else if (position && miss.address == miss.frame->value)
			add_rule(miss.address, rule_for_stranger(miss.address));
		else
			return;
	}
}
