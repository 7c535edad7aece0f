// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "compat/sched.h"
#include "compat/switched.h"
#include "probe/context.h"
#include "probe/orc_cache.h"
#include "probe/x86_unwind.h"

#define WAYS	3

/*
 * How to find the end of a frame, which is the address just above its return address.
 * Each kind has a bit of its own, so that it can be tested without a shift.
 */
enum rule_kind {
	RULE_NONE,
	RULE_SP = 0x01,			/* sp + offset */
	RULE_BP = 0x02,			/* bp + offset */
	RULE_SP_INDIRECT = 0x04,	/* *sp + offset, where the stack was switched */
	RULE_REGS = 0x08,		/* an entry to the kernel: pt_regs at sp + offset */
	RULE_LAST = 0x10,		/* the outermost frame */
	RULE_NOT_CODE = 0x20,		/* not a frame at all: freed init text */
	RULE_UNSUPPORTED = 0x40,
};

/*
 * A rule is 32 bits: the offset, the kind, and where bp was saved (in words from the
 * frame's end, or 0 if it was not). A cache entry has the rule in its upper half, and the
 * low 32 bits of the return address in its lower half.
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

struct stack_bounds {
	unsigned long begin;
	unsigned long end;
};

struct lm_orc_cache *lm_orc_cache __read_mostly;
static DEFINE_PER_CPU(struct stack_bounds, irq_stack);
static DEFINE_PER_CPU(unsigned int, evictions);

/* The low bits of return addresses are as good as random. */
static __always_inline unsigned long rule_index(u32 address, unsigned int way)
{
	return (way ? (address + way) * GOLDEN_RATIO_32 >> 16 : address) % LM_ORC_RULES;
}

/* This is READ_ONCE(), without the extra instruction that that needs for the address. */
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
	/* Without this, the compiler spends a register each on the entry and the rule. */
	OPTIMIZER_HIDE_VAR(entry);
	return entry;
}

static void add_rule(u32 address, s32 rule)
{
	s64 entry = (u64)rule << 32 | address;
	unsigned int way;

	for (way = 0; way < WAYS; way++)
		if (!cmpxchg(&lm_orc_cache->entries[rule_index(address, way)], 0, entry))
			return;
	way = raw_cpu_inc_return(evictions) % WAYS;
	WRITE_ONCE(lm_orc_cache->entries[rule_index(address, way)], entry);
}

static __always_inline unsigned long stack_word(unsigned long address)
{
	return *(const unsigned long *)address;
}

static __always_inline unsigned long stack_end(const struct task_struct *task)
{
	return (unsigned long)task_stack_page(task) + THREAD_SIZE;
}

static __always_inline bool on_stack_of(const struct task_struct *task, unsigned long address)
{
	return address - (unsigned long)task_stack_page(task) < THREAD_SIZE;
}

/* Where a walk met an address with no rule. */
struct miss {
	unsigned long address;
	struct lm_frame *frame;
};

/*
 * Fills in frames from @frame on. Returns where it stopped, or NULL if it failed.
 *
 * It is safe even with a wrong rule. Every read lies between sp and the end of a stack
 * that this context owns, and sp only moves up or, once, over to the task's stack.
 */
static __always_inline struct lm_frame *walk(struct lm_frame *frame, const struct lm_frame *limit,
					     const struct task_struct *task,
					     struct lm_stack_start start, struct miss *miss)
{
	unsigned long sp = (unsigned long)(start.return_slot + 1), end = stack_end(task);
	unsigned long bp = start.bp, base;
	const s64 *entries = lm_orc_cache->entries;
	u32 address = lm_stack_start_ip(start);
	struct pt_regs *regs;
	long rule;

	if (unlikely(!on_stack_of(task, sp))) {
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
			if (likely(user_mode(regs)) || (task == current && !lm_in_task()) ||
			    frame == limit)
				return frame;
			if (regs->sp <= sp || regs->sp > end)
				return NULL;
			sp = regs->sp;
			bp = regs->bp;
			frame++->value = regs->ip;
			/*
			 * A rule is looked up by return address, which is just past its
			 * instruction.
			 */
			address = regs->ip + 1;
			continue;
		}
		if (rule_is(rule, RULE_LAST))
			return frame;
		/* Without this, the compiler calculates frame - 1 at every step. */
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
			if (end == stack_end(task) || !on_stack_of(task, base))
				return NULL;
			end = stack_end(task);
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
			   struct lm_stack_start start)
{
	return walk(frames, limit, current, start, NULL);
}

static noinline struct lm_frame *walk_any(struct lm_frame *frames, const struct lm_frame *limit,
					  const struct task_struct *task,
					  struct lm_stack_start start, struct miss *miss)
{
	return walk(frames, limit, task, start, miss);
}

unsigned int lm_unwind_task(struct task_struct *task, struct lm_frame *frames, unsigned int depth,
			    struct lm_frame *scratch)
{
	struct lm_stack_start start = lm_switched_start(task);
	struct lm_frame *end = walk_any(frames, frames + depth, task, start, NULL);
	unsigned int count;

	if (end)
		return end - frames;
	/* Some kernels warn if they look for a kretprobe in a task that is runnable. */
	count = lm_unwind_by_kernel(task, lm_task_is_asleep(task) ? task : &lm_orc_cache->other_task,
				    NULL, frames, depth);
	lm_unwind_learn(task, frames, count, depth, start, scratch);
	return count;
}

/* Returns the address of the word in the model that holds @value. */
static unsigned long model_source(unsigned long value)
{
	return value - 2 * LM_ORC_QUARTER * sizeof(long);
}

static void start_on_model(struct unwind_state *state, unsigned long address)
{
	*state = (struct unwind_state){
		.stack_info = {
			.type = STACK_TYPE_TASK,
			.begin = lm_orc_cache->model,
			.end = lm_orc_cache->model + ARRAY_SIZE(lm_orc_cache->model),
		},
		.task = &lm_orc_cache->other_task,
		.ip = address,
		.sp = (unsigned long)&lm_orc_cache->model[0],
		.bp = (unsigned long)&lm_orc_cache->model[LM_ORC_QUARTER],
	};
}

static s32 rule_for_code(unsigned long address)
{
	const unsigned long quarter = LM_ORC_QUARTER * sizeof(long);
	const unsigned long base = (unsigned long)lm_orc_cache->model;
	unsigned long offset, from, bp_depth = 0;
	struct unwind_state state;

	start_on_model(&state, address);
	unwind_next_frame(&state);
	/* This includes generated code, for which ORC only guesses. */
	if (state.error)
		return make_rule(RULE_UNSUPPORTED, 0, 0);
	if (unwind_done(&state))
		return make_rule(RULE_LAST, 0, 0);

	if (state.regs) {
		offset = (unsigned long)state.regs - base;
		if (!state.full_regs || !state.signal || offset >= quarter ||
		    state.bp != state.regs->bp)
			return make_rule(RULE_UNSUPPORTED, 0, 0);
		return make_rule(RULE_REGS, offset, 0);
	}

	from = (state.sp - base) / quarter;
	offset = (state.sp - base) % quarter;
	if (state.bp != base + quarter) {
		bp_depth = state.sp - model_source(state.bp);
		if (!bp_depth || bp_depth > offset || bp_depth > S8_MAX * sizeof(long))
			return make_rule(RULE_UNSUPPORTED, 0, 0);
	}
	if (from > ilog2(RULE_SP_INDIRECT) || state.signal || offset < sizeof(long))
		return make_rule(RULE_UNSUPPORTED, 0, 0);
	return make_rule(RULE_SP << from, offset, -(bp_depth / sizeof(long)));
}

/* This is for an address that is on the stack, but that the kernel's unwinder left out. */
static s32 rule_for_unreported(unsigned long address)
{
	struct unwind_state state;

	start_on_model(&state, address);
	/* If it is code, it is a trampoline that has replaced the true return address. */
	return make_rule(unwind_get_return_address(&state) ? RULE_UNSUPPORTED : RULE_NOT_CODE, 0,
			 0);
}

static void learn_irq_stack(void)
{
	struct unwind_state state;

	if (in_nmi() || __this_cpu_read(irq_stack.end) || on_stack_of(current, (unsigned long)&state))
		return;
	unwind_start(&state, current, NULL, NULL);
	if (state.stack_info.type == STACK_TYPE_IRQ)
		*this_cpu_ptr(&irq_stack) = (struct stack_bounds){
			(unsigned long)state.stack_info.begin, (unsigned long)state.stack_info.end
		};
}

void lm_unwind_learn(const struct task_struct *task, const struct lm_frame *reference,
		     unsigned int count, unsigned int depth, struct lm_stack_start start,
		     struct lm_frame *scratch)
{
	unsigned int round;

	learn_irq_stack();
	for (round = 0; round < depth; round++) {
		struct miss miss = {};
		unsigned int position;

		walk_any(scratch, scratch + depth, task, start, &miss);
		if (!miss.frame)
			return;
		position = miss.frame - scratch;
		if (position > count || memcmp(scratch, reference, position * sizeof(*scratch)))
			return;
		if (position < count && reference[position].value == miss.frame->value)
			add_rule(miss.address, rule_for_code(miss.address));
		else if (position && miss.address == miss.frame->value)
			add_rule(miss.address, rule_for_unreported(miss.address));
		else
			return;
	}
}
