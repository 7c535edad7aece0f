// SPDX-License-Identifier: GPL-2.0
#include "probe/naming/cgroup.h"
#include "compat/sched.h"
#include "probe/owner.h"
#include "util/locktype.h"

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type)
{
	unsigned long word;

	if (type == LOCKMON_TYPE_RT_MUTEX)
		return lm_rt_mutex_owner_word(lock) & ~LM_OWNER_FLAGS;
	if (type == LOCKMON_TYPE_MUTEX) {
		word = lm_mutex_owner_word(lock);
		return word & LM_OWNER_NOT_YET ? LM_OWNER_UNKNOWN : word & ~LM_OWNER_FLAGS;
	}
	if (!(BIT(type) & LM_TYPES_OF_RWSEM))
		return LM_OWNER_UNKNOWN;
	word = lm_rwsem_owner_word(lock);
	return word & LM_OWNED_BY_READERS ? LM_OWNER_READERS : word & ~LM_OWNER_FLAGS;
}

/* If a task exits while it holds a lock, the owner field points at freed memory. */
struct task_struct *lm_owner_task(unsigned long owner)
{
	struct task_struct *task = (struct task_struct *)owner;
	struct pid *pid;
	pid_t id;

	if (!lm_may_be_object(owner) || copy_from_kernel_nofault(&id, &task->pid, sizeof(id)))
		return NULL;
	/*
	 * A probe runs with preemption off, which holds up RCU too. But lockdep lets pid_task() be
	 * called only under rcu_read_lock(), and the matching unlock may wake a task.
	 */
	pid = find_pid_ns(id, &init_pid_ns);
	if (!pid || READ_ONCE(pid->tasks[PIDTYPE_PID].first) != &task->pid_links[PIDTYPE_PID])
		return NULL;
	return task;
}

void lm_holder_describe(struct lm_holder *holder, const struct task_struct *task,
			const struct lm_holder_form *form)
{
	*holder = (struct lm_holder){};
	lm_actor_of(&holder->actor, task, form->ns);
	if (form->dims & LOCKMON_DIM_HOLDER_CGROUP)
		holder->cgroup = lm_cgroup_id_of(task);
	if (unlikely(task->flags & PF_WQ_WORKER))
		lm_task_workqueue(task, holder->workqueue);
}

struct task_struct *lm_holder_describe_owner(struct lm_holder *holder, unsigned long owner,
					     const struct lm_holder_form *form)
{
	struct task_struct *task = lm_owner_task(owner);

	if (task)
		lm_holder_describe(holder, task, form);
	else
		*holder = (struct lm_holder){
			.actor.kind = owner == LM_OWNER_READERS ? LOCKMON_ACTOR_READERS :
								  LOCKMON_ACTOR_UNKNOWN,
		};
	return task;
}
