// SPDX-License-Identifier: GPL-2.0
#include "compat/kprobes.h"
#include "probe/context.h"
#include "probe/event.h"
#include "probe/handler/kretprobe.h"
#include "probe/naming/search.h"
#include "probe/staged.h"

static unsigned long *saved_lock(struct kretprobe_instance *instance)
{
	return (unsigned long *)instance->data;
}

/* The stack is saved on entry, before the kretprobe replaces the return address. */
static int begin(struct kretprobe_instance *instance, struct pt_regs *regs, enum lockmon_type type)
{
	*saved_lock(instance) = regs_get_kernel_argument(regs, 0);
	/* Nobody waits for the rwsem inside a percpu-rwsem unless that has a writer. */
	if (LM_PCPU_RWSEM && lm_types_have(LM_RWSEM_TYPES, type) &&
	    lm_percpu_rwsem_has_writer(*saved_lock(instance) - LM_PCPU_RWSEM)) {
		*saved_lock(instance) -= LM_PCPU_RWSEM;
		type = type == LOCKMON_TYPE_RWSEM_READ ? LOCKMON_TYPE_PCPU_SEM_READ :
							 LOCKMON_TYPE_PCPU_SEM_WRITE;
	}
	if (lm_staged_note(*saved_lock(instance), type, LM_BY_KPROBE))
		return 0;
	lm_context_enter_trap();
	lm_event_begin(*saved_lock(instance), type, lm_stack_start_at_entry(regs), LM_BY_KPROBE);
	lm_context_leave_trap();
	return 0;
}

int lm_begin_mutex(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_MUTEX);
}

int lm_begin_read(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_RWSEM_READ);
}

int lm_begin_write(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_RWSEM_WRITE);
}

int lm_begin_semaphore(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_SEMAPHORE);
}

int lm_begin_rt_mutex(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, LOCKMON_TYPE_RT_MUTEX);
}

int lm_begin_percpu(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin(instance, regs, (u8)regs_get_kernel_argument(regs, 1) ?
		     LOCKMON_TYPE_PCPU_SEM_READ : LOCKMON_TYPE_PCPU_SEM_WRITE);
}

int lm_end_void(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	lm_event_end(*saved_lock(instance), 0);
	return 0;
}

int lm_end_int(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	lm_event_end(*saved_lock(instance), regs_return_value(regs));
	return 0;
}

int lm_end_pointer(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	lm_event_end(*saved_lock(instance), IS_ERR_VALUE(regs_return_value(regs)));
	return 0;
}

int lm_on_mutex_sleep(struct kprobe *probe, struct pt_regs *regs)
{
	lm_event_mutex_sleep(0);
	return 0;
}

int lm_on_timed_semaphore(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long lock = regs_get_kernel_argument(regs, 0);

	if ((long)regs_get_kernel_argument(regs, 1) > 0)
		return 0;
	lm_context_enter_trap();
	lm_event_begin(lock, LOCKMON_TYPE_SEMAPHORE, lm_stack_start_at_entry(regs), LM_BY_SCHEDULER);
	lm_event_end(lock, -ETIME);
	lm_context_leave_trap();
	return 0;
}

void lm_kprobe_post_nothing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}
