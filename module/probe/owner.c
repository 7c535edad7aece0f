// SPDX-License-Identifier: GPL-2.0
#include "probe/owner.h"
#include "util/locktype.h"

/* Owner words keep flags below the alignment of a task. */
#define OWNER_FLAGS		7UL
#define RWSEM_OWNED_BY_READERS	1UL

static unsigned long rt_mutex_owner_at(unsigned long lock)
{
	return lm_peek_word(lock + offsetof(struct rt_mutex_base, owner)) & ~OWNER_FLAGS;
}

#ifdef CONFIG_PREEMPT_RT
unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type)
{
	int readers;

	if (type == LOCKMON_TYPE_RT_MUTEX)
		return rt_mutex_owner_at(lock);
	if (!(BIT(type) & LM_RT_RW_TYPES) ||
	    copy_from_kernel_nofault(&readers, &((struct rwbase_rt *)lock)->readers, sizeof(int)))
		return LM_OWNER_UNKNOWN;
	/* A writer has the rt-mutex already while it waits for readers to leave. */
	if (readers == WRITER_BIAS)
		return rt_mutex_owner_at(lock + LM_RWBASE_INNER);
	return readers & ~READER_BIAS ? LM_OWNER_READERS : LM_OWNER_UNKNOWN;
}
#else
unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type)
{
	unsigned long word;

	if (type == LOCKMON_TYPE_RT_MUTEX)
		return rt_mutex_owner_at(lock);
	if (type == LOCKMON_TYPE_MUTEX)
		return lm_peek_word(lock + offsetof(struct mutex, owner)) & ~OWNER_FLAGS;
	if (!(BIT(type) & LM_RWSEM_TYPES))
		return LM_OWNER_UNKNOWN;
	word = lm_peek_word(lock + offsetof(struct rw_semaphore, owner));
	return word & RWSEM_OWNED_BY_READERS ? LM_OWNER_READERS : word & ~OWNER_FLAGS;
}
#endif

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

	/* A task that exits with the lock held leaves its address behind. */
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
