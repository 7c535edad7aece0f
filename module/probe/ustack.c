// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task_stack.h>

#include "compat/user.h"
#include "probe/context.h"
#include "probe/cpu_state.h"
#include "probe/ustack.h"
#include "util/locktype.h"

#define CLAIM_TRIES	4

/* Waits of these types begin with no spinlock held. */
#define UNLOCKED_TYPES	(LM_TYPE(MUTEX) | LM_TYPE(RWSEM_READ) | LM_PCPU_TYPES)

static DEFINE_PER_CPU(u64, lm_ustack_waits);

/* Copies up to the first page that is not in memory, and returns the number of bytes. */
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

static struct lm_ustack *claim(struct lm_ustack_pool *ustacks)
{
	unsigned int try;

	for (try = 0; try < CLAIM_TRIES; try++) {
		u32 id = atomic_inc_return(&ustacks->last_id);
		struct lm_ustack *ustack = ustacks->pool[id % LM_USTACK_POOL_SIZE];

		if (id && atomic_cmpxchg(&ustack->stage, LM_USTACK_FREE,
					 LM_USTACK_FILLING) == LM_USTACK_FREE) {
			ustack->info.id = id;
			return ustack;
		}
	}
	return NULL;
}

static void complete_copy(struct lm_ustack *ustack, bool is_current)
{
	ustack->size = is_current ? save_stack(ustack->stack, user_stack_pointer(task_pt_regs(current))) : 0;
	atomic_set_release(&ustack->stage, LM_USTACK_READY);
}

void lm_ustack_copy_deferred(struct irq_work *copier)
{
	struct lm_ustack *ustack = container_of(copier, struct lm_ustack, copier);
	bool is_current = current == READ_ONCE(ustack->task);
	unsigned long flags;

	if ((!is_current && !READ_ONCE(ustack->is_last_try)) || !lm_probe_enter(&flags))
		return;
	if (atomic_cmpxchg(&ustack->stage, LM_USTACK_DEFERRED, LM_USTACK_FILLING) == LM_USTACK_DEFERRED)
		complete_copy(ustack, current == ustack->task && current->mm);
	lm_probe_leave(flags);
}

void lm_ustack_finish(struct lm_ustack_pool *ustacks, u32 id)
{
	struct lm_ustack *ustack = ustacks->pool[id % LM_USTACK_POOL_SIZE];

	if (atomic_read_acquire(&ustack->stage) == LM_USTACK_DEFERRED && ustack->info.id == id) {
		WRITE_ONCE(ustack->is_last_try, true);
		irq_work_queue(&ustack->copier);
	}
}

u32 lm_ustack_take(struct lm_ustack_pool *ustacks, struct lm_token_bucket *rate,
		   const struct lm_waiter *waiter, u64 now)
{
	struct lm_ustack *ustack;
	int shift;
	u32 id;

	if (!has_user_state())
		return 0;
	shift = lm_ustack_choose(&ustacks->sampling, rate, now, ++*this_cpu_ptr(&lm_ustack_waits));
	if (shift < 0)
		return 0;
	ustack = claim(ustacks);
	lm_ustack_note_pool(&ustacks->sampling, !ustack, shift, now);
	if (!ustack)
		return 0;
	if (!lm_copy_user_registers(ustack->info.regs, task_pt_regs(current))) {
		lm_ustack_recycle(ustack);
		return 0;
	}
	id = ustack->info.id;
	ustack->info.time = now;
	ustack->info.shift = shift;
	ustack->info.pid = waiter->saved.process_id;
	ustack->info.tid = waiter->actor.id;
	if (lm_types_have(UNLOCKED_TYPES, waiter->key.type)) {
		complete_copy(ustack, true);
		return id;
	}

	WRITE_ONCE(ustack->task, current);
	WRITE_ONCE(ustack->is_last_try, false);
	atomic_set_release(&ustack->stage, LM_USTACK_DEFERRED);
	irq_work_queue(&ustack->copier);
	return id;
}

void lm_ustack_recycle(struct lm_ustack *ustack)
{
	atomic_set_release(&ustack->stage, LM_USTACK_FREE);
}
