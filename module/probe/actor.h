/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who is running: a task, or an interrupt. Probe context; in process context, hold the
 * RCU read lock. No references are taken.
 */
#ifndef LM_PROBE_ACTOR_H
#define LM_PROBE_ACTOR_H

#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "probe/context.h"
#include "uapi/lockmon.h"

/* Returns the id in @ns of the task whose global id is @id, or 0 if it has none. */
static inline u32 lm_id_in(struct pid_namespace *ns, u32 id)
{
	if (likely(ns == &init_pid_ns))
		return id;
	return pid_nr_ns(find_pid_ns(id, &init_pid_ns), ns);
}

static __always_inline void lm_actor_of(struct lockmon_actor *actor, const struct task_struct *task,
					struct pid_namespace *ns)
{
	actor->kind = LOCKMON_ACTOR_TASK;
	actor->id = lm_id_in(ns, task->pid);
	memcpy(actor->comm, task->comm, sizeof(actor->comm));
}

/* Returns false in an interrupt, where the current task has nothing to do with the wait. */
static __always_inline bool lm_actor_current(struct lockmon_actor *actor, struct pid_namespace *ns)
{
	if (likely(lm_in_task())) {
		lm_actor_of(actor, current, ns);
		return true;
	}
	*actor = (struct lockmon_actor){
		.kind = in_nmi() ? LOCKMON_ACTOR_NMI :
			lm_in_hardirq() ? LOCKMON_ACTOR_HARDIRQ : LOCKMON_ACTOR_SOFTIRQ,
	};
	return false;
}

#endif /* LM_PROBE_ACTOR_H */
