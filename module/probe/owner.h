/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a lock's owner field, and describes holders. Probe context; in process context, hold
 * the RCU read lock. The lock and its owner may be freed at any moment, so they are read only
 * in ways that cannot fault, and no reference is taken.
 */
#ifndef LM_PROBE_OWNER_H
#define LM_PROBE_OWNER_H

#include "probe/actor.h"
#include "util/key.h"

/* An owner is one of these, or a task's address. */
#define LM_OWNER_UNKNOWN	0UL
#define LM_OWNER_READERS	1UL

unsigned long lm_owner_read(unsigned long lock, enum lockmon_type type);
/* Returns the task at @owner, which may be any number, or NULL if there is none there now. */
struct task_struct *lm_owner_task(unsigned long owner);

/**
 * struct lm_holder_form - how a capture describes holders
 * @ns: the namespace of their ids
 * @dims: LOCKMON_DIM_*
 */
struct lm_holder_form {
	struct pid_namespace *ns;
	u32 dims;
};

/* Fills in all of @holder for @task. */
void lm_holder_describe(struct lm_holder *holder, const struct task_struct *task,
			const struct lm_holder_form *form);
/* The same for @owner, which need not be a task. Returns the task, or NULL. */
struct task_struct *lm_holder_describe_owner(struct lm_holder *holder, unsigned long owner,
					     const struct lm_holder_form *form);

#endif /* LM_PROBE_OWNER_H */
