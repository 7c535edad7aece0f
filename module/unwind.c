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
	RULE_NONE,
	RULE_SP,		/* sp + offset */
	RULE_BP,		/* bp + offset */
	RULE_SP_INDIRECT,	/* *sp + offset, where the stack was switched */
	RULE_REGS,		/* an entry to the kernel: pt_regs at sp + offset */
	RULE_LAST,		/* the outermost frame */
	RULE_NOT_CODE,		/* not a frame at all: freed init text */
	RULE_UNPROVED,
};

/* A rule is written whole, and read in parts. */
union rule {
	struct {
		u32 address;	/* the low half */
		union {
			struct {
				u16 offset;
				u8 kind;
				s8 bp_slot;	/* words from the frame's end; 0 if not saved */
			};
			s32 shape;
		};
	};
	u64 word;
};

#define RULE(rule_kind, ...) ((union rule){ .kind = rule_kind, __VA_ARGS__ })

/*
 * ORC's entries are private, so a rule is learnt by having the kernel take one
 * step on a model stack. Its quarters are for frames found from sp, from bp, and
 * through a pointer at either. Each word points two quarters further on, so a
 * value that comes back says which word was read.
 */
#define QUARTER 512

struct rule_cache {
	union rule rules[RULES];
	/* A walk is void if a rule was replaced under it. There may be many writers. */
	atomic_t changes_begun;
	atomic_t changes_done;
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

	if (!cache)
		return;
	atomic_inc_return(&cache->changes_begun);
	for (i = 0; i < RULES; i++)
		WRITE_ONCE(cache->rules[i].word, 0);
	atomic_inc_return(&cache->changes_done);
}

/* The low bits of return addresses are as good as random. */
static __always_inline unsigned long rule_index(u32 address, unsigned int way)
{
	return (way ? (address + way) * GOLDEN_RATIO_32 >> 16 : address) % RULES;
}

static __always_inline const union rule *find_rule(const union rule *rules, u32 address)
{
	static const union rule none;

	BUILD_BUG_ON(WAYS != 3);
	if (likely(rules[rule_index(address, 0)].address == address))
		return rules + rule_index(address, 0);
	if (rules[rule_index(address, 1)].address == address)
		return rules + rule_index(address, 1);
	if (rules[rule_index(address, 2)].address == address)
		return rules + rule_index(address, 2);
	return &none;
}

static void add_rule(u32 address, union rule rule)
{
	unsigned int way;

	rule.address = address;
	for (way = 0; way < WAYS; way++)
		if (!cmpxchg(&cache->rules[rule_index(address, way)].word, 0, rule.word))
			return;
	way = (u32)atomic_inc_return(&cache->changes_begun) % WAYS;
	WRITE_ONCE(cache->rules[rule_index(address, way)].word, rule.word);
	atomic_inc_return(&cache->changes_done);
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
	unsigned long address = lm_origin_ip(origin), bp = origin.bp, base;
	const union rule *rules = cache->rules, *rule;
	struct pt_regs *regs;
	long shape;

	if (unlikely(!on_task_stack(sp))) {
		end = raw_cpu_read(irq_stack.end);
		if (sp < raw_cpu_read(irq_stack.begin) || sp >= end)
			return NULL;
	}
	frame->value = address;
	for (;;) {
		rule = find_rule(rules, address);
		if (likely(rule->kind == RULE_SP))
			goto step;
		base = bp;
		if (likely(rule->kind == RULE_BP))
			goto rebase;

		if (likely(rule->kind == RULE_REGS)) {
			regs = (struct pt_regs *)(sp + rule->offset);
			if ((unsigned long)(regs + 1) > end)
				return NULL;
			if (likely(user_mode(regs)) || !in_task() || frame + 1 == limit)
				return frame + 1;
			if (regs->sp <= sp || regs->sp > end)
				return NULL;
			sp = regs->sp;
			bp = regs->bp;
			(++frame)->value = regs->ip;
			/* Rules are for the instruction before an address, as after a call. */
			address = regs->ip + 1;
			continue;
		}
		if (rule->kind == RULE_LAST)
			return frame + 1;
		if (rule->kind == RULE_NOT_CODE)
			return frame;
		if (miss && rule->kind == RULE_NONE)
			*miss = (struct miss){ address, frame };
		if (rule->kind != RULE_SP_INDIRECT || sp == end)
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
		/* In one load, so that even a void walk keeps inside the frame. */
		shape = READ_ONCE(rule->shape);
		sp += (u16)shape;
		if (unlikely(sp > end))
			return NULL;
		if (shape >> 24)
			bp = stack_word(sp + (shape >> 24) * sizeof(long));
		if (unlikely(++frame == limit))
			return frame;
		address = stack_word(sp - sizeof(long));
		frame->value = address;
	}
}

/* Whether a walk that began when @changes were done may have seen a torn rule. */
static __always_inline bool is_void(int changes)
{
	/* Pairs with the increments around a change. */
	smp_rmb();
	return atomic_read(&cache->changes_begun) != changes;
}

struct lm_frame *lm_unwind(struct lm_frame *frames, const struct lm_frame *limit,
			   struct lm_origin origin)
{
	int changes = atomic_read_acquire(&cache->changes_done);

	frames = walk(frames, limit, origin, NULL);
	return unlikely(is_void(changes)) ? NULL : frames;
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

static union rule rule_for_code(unsigned long address)
{
	const unsigned long quarter = QUARTER * sizeof(long), base = (unsigned long)cache->model;
	unsigned long offset, kind, bp_depth = 0;
	struct unwind_state state;

	start_on_model(&state, address);
	unwind_next_frame(&state);
	/* This includes generated code, for which ORC only guesses. */
	if (state.error)
		return RULE(RULE_UNPROVED);
	if (unwind_done(&state))
		return RULE(RULE_LAST);

	if (state.regs) {
		offset = (unsigned long)state.regs - base;
		if (!state.full_regs || !state.signal || offset >= quarter ||
		    state.bp != state.regs->bp)
			return RULE(RULE_UNPROVED);
		return RULE(RULE_REGS, .offset = offset);
	}

	kind = RULE_SP + (state.sp - base) / quarter;
	offset = (state.sp - base) % quarter;
	if (state.bp != base + quarter) {
		bp_depth = state.sp - model_source(state.bp);
		if (!bp_depth || bp_depth > offset || bp_depth > S8_MAX * sizeof(long))
			return RULE(RULE_UNPROVED);
	}
	if (kind > RULE_SP_INDIRECT || state.signal || offset < sizeof(long))
		return RULE(RULE_UNPROVED);
	return RULE(kind, .offset = offset, .bp_slot = -(bp_depth / sizeof(long)));
}

/* For an address that is on the stack, but that the reference does not show. */
static union rule rule_for_stranger(unsigned long address)
{
	struct unwind_state state;

	start_on_model(&state, address);
	/* If it is code, it is a trampoline, standing in for the true return address. */
	return RULE(unwind_get_return_address(&state) ? RULE_UNPROVED : RULE_NOT_CODE);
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
		int changes = atomic_read_acquire(&cache->changes_done);
		struct miss miss = {};
		unsigned int position;

		walk(scratch, scratch + depth, origin, &miss);
		if (!miss.frame || is_void(changes))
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
