// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/sched/task_stack.h>

#include "compat/compat.h"
#include "probe/context.h"
#include "probe/ustack.h"
#include "util/memory.h"

/* For each CPU: 500 samples a second, in bursts of up to 128. */
#define INTERVAL_NS	(2 * NSEC_PER_MSEC)
#define BURST_NS	(128 * INTERVAL_NS)
#define CLAIM_TRIES	4

enum { FREE, FILLING, READY };

size_t lm_samples_size(void)
{
	return sizeof(struct lm_samples) + LM_SAMPLE_POOL * PAGE_ALIGN(sizeof(struct lm_sample));
}

struct lm_samples *lm_samples_alloc(void)
{
	struct lm_samples *samples = kzalloc(sizeof(*samples), LM_GFP);
	unsigned int i;

	for (i = 0; samples && i < LM_SAMPLE_POOL; i++) {
		/* Hardened usercopy may take a lock to check memory from vmalloc(). */
		samples->pool[i] = kzalloc(sizeof(struct lm_sample), LM_GFP);
		if (!samples->pool[i]) {
			lm_samples_free(samples);
			return NULL;
		}
	}
	return samples;
}

void lm_samples_free(struct lm_samples *samples)
{
	unsigned int i;

	for (i = 0; samples && i < LM_SAMPLE_POOL; i++)
		kfree_sensitive(samples->pool[i]);
	kfree(samples);
}

/* In DWARF order. Fails for a task that is not a 64-bit one. */
static bool save_registers(u64 *to, struct pt_regs *regs)
{
#if defined(CONFIG_X86_64)
	const u64 values[] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13, regs->r14,
		regs->r15, regs->ip,
	};

	memcpy(to, values, sizeof(values));
	return user_64bit_mode(regs);
#elif defined(CONFIG_ARM64)
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[31] = regs->sp;
	to[32] = regs->pc;
	return !compat_user_mode(regs);
#else
	return false;
#endif
}

/* Stops at the first page that is not there. */
static u32 save_stack(u8 *to, unsigned long sp)
{
	u32 done = 0;

	while (done < LOCKMON_SAMPLE_BYTES) {
		u32 size = min_t(u32, LOCKMON_SAMPLE_BYTES - done,
				 PAGE_SIZE - offset_in_page(sp + done));

		if (!lm_copy_user_page(to + done, (const u8 __user *)(sp + done), size))
			break;
		done += size;
	}
	return done;
}

static bool has_user_state(void)
{
	return lm_in_task() && current->mm && !current->in_execve &&
	       !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING)) &&
	       user_mode(task_pt_regs(current));
}

static struct lm_sample *claim(struct lm_samples *samples)
{
	unsigned int try;

	for (try = 0; try < CLAIM_TRIES; try++) {
		u32 id = atomic_inc_return(&samples->last_id);
		struct lm_sample *sample = samples->pool[id % LM_SAMPLE_POOL];

		if (id && atomic_cmpxchg(&sample->state, FREE, FILLING) == FREE) {
			sample->info.id = id;
			return sample;
		}
	}
	return NULL;
}

u32 lm_sample_take(struct lm_samples *samples, struct lm_token_bucket *rate,
		   const struct lm_waiter *waiter, u64 now)
{
	struct lm_sample *sample;
	u32 id;

	if (!has_user_state() || !lm_token_bucket_take(rate, now, INTERVAL_NS, BURST_NS))
		return 0;
	sample = claim(samples);
	if (!sample)
		return 0;
	if (!save_registers(sample->info.regs, task_pt_regs(current))) {
		lm_sample_recycle(sample);
		return 0;
	}
	id = sample->info.id;
	sample->info.time = now;
	sample->info.pid = waiter->saved.process_id;
	sample->info.tid = waiter->actor.id;
	sample->size = save_stack(sample->stack, user_stack_pointer(task_pt_regs(current)));
	atomic_set_release(&sample->state, READY);
	return id;
}

bool lm_sample_is_ready(struct lm_sample *sample)
{
	return atomic_read_acquire(&sample->state) == READY;
}

void lm_sample_recycle(struct lm_sample *sample)
{
	atomic_set_release(&sample->state, FREE);
}
