// SPDX-License-Identifier: GPL-2.0
#include "probe/owner.h"
#include "util/locktype.h"

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type)
{
	unsigned long word;

	if (type == LOCKMON_TYPE_RT_MUTEX)
		return lm_rt_mutex_owner_word(lock) & ~LM_OWNER_FLAGS;
	if (type == LOCKMON_TYPE_MUTEX)
		return lm_mutex_owner_word(lock) & ~LM_OWNER_FLAGS;
	if (!(BIT(type) & LM_TYPES_OF_RWSEM))
		return LM_OWNER_UNKNOWN;
	word = lm_rwsem_owner_word(lock);
	return word & LM_OWNED_BY_READERS ? LM_OWNER_READERS : word & ~LM_OWNER_FLAGS;
}

static bool has_id(const struct task_struct *task, pid_t id)
{
	const struct pid *pid = find_pid_ns(id, &init_pid_ns);

	return pid && lm_peek_word((unsigned long)&task->thread_pid) == (unsigned long)pid;
}

bool lm_owner_describe(struct lockmon_actor *actor, unsigned long owner, unsigned long lock,
		       enum lockmon_type type, struct pid_namespace *ns)
{
	const struct task_struct *task = (const struct task_struct *)owner;
	struct lockmon_actor found = { .kind = LOCKMON_ACTOR_TASK };
	bool alive;
	pid_t id;

	*actor = (struct lockmon_actor){
		.kind = owner == LM_OWNER_READERS ? LOCKMON_ACTOR_READERS : LOCKMON_ACTOR_UNKNOWN,
	};
	if (owner <= LM_OWNER_READERS)
		return true;

	/* If a task exits while it holds the lock, the owner field points at freed memory. */
	alive = !copy_from_kernel_nofault(&id, &task->pid, sizeof(id)) &&
		!copy_from_kernel_nofault(found.comm, task->comm, sizeof(found.comm)) &&
		has_id(task, id);
	if (alive)
		found.id = lm_id_in(ns, id);
	if (lm_owner_read(lock, type) != owner)
		return false;
	if (alive)
		*actor = found;
	return true;
}
