// SPDX-License-Identifier: GPL-2.0
#include "compat/locks.h"
#include "naming/inner.h"
#include "naming/symbol.h"

/*
 * The only other spinlocks that these functions take are members of a task. Both the slow
 * paths and their callers are listed, since the compiler may inline one into the other.
 */
static const struct {
	int offset;
	const char *const *functions;
} implementations[] = {
	{ LM_MUTEX_INNER,
	  LM_FUNCTIONS("__mutex_lock", "__ww_mutex_lock", "__mutex_lock_common",
		       "__mutex_unlock_slowpath", "mutex_lock", "mutex_unlock", "mutex_trylock",
		       "ww_mutex_lock", "ww_mutex_lock_interruptible", "ww_mutex_unlock") },
	{ LM_RWSEM_INNER,
	  LM_FUNCTIONS("rwsem_wake", "rwsem_downgrade_wake", LM_RWSEM_SLOW_PATH("read"),
		       LM_RWSEM_SLOW_PATH("write"), "rwsem_down_read_failed_killable",
		       "rwsem_down_write_failed_killable", "down_read", "down_read_killable",
		       "down_read_interruptible", "down_write", "down_write_killable",
		       "down_write_trylock", "up_read", "__up_read", "up_write", "__up_write",
		       "downgrade_write", "call_rwsem_down_read_failed", "call_rwsem_wake",
		       "call_rwsem_down_write_failed") },
	{ LM_PCPU_INNER, LM_FUNCTIONS("percpu_rwsem_wait", "percpu_up_write", "__percpu_down_read",
				      "percpu_down_write") },
	/* Semaphores */
	{ 0, LM_FUNCTIONS("up", "down", "down_interruptible", "down_killable", "down_timeout",
			  "down_trylock", "__down", "__down_common", "___down_common",
			  "__down_interruptible", "__down_killable", "__down_timeout") },
	/* Rt-mutexes, and the locks that PREEMPT_RT builds on them */
	{ 0, LM_FUNCTIONS("rt_mutex_slowlock", "__rt_mutex_slowlock", "__rt_mutex_slowlock_locked",
			  "rt_mutex_slowlock_block", "rt_mutex_slowtrylock", "rt_mutex_slowunlock",
			  "rt_mutex_lock", "rt_mutex_unlock", "rt_mutex_trylock", "rtlock_slowlock",
			  "rtlock_slowlock_locked", "rt_spin_lock", "rt_spin_unlock") },
	{ LM_RWBASE_INNER,
	  LM_FUNCTIONS("__rwbase_read_lock", "__rwbase_read_unlock", "rwbase_write_lock",
		       "rt_read_lock", "rt_read_unlock", "rt_write_lock", "rt_write_unlock") },
};

int lm_inner_offset(const char *function)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(implementations); i++)
		if (lm_symbol_is_one_of(function, implementations[i].functions))
			return implementations[i].offset;
	return -1;
}

bool lm_is_queue_wake_up(const char *function)
{
	return lm_symbol_is_one_of(function, LM_FUNCTIONS("__wake_up", "__wake_up_common_lock"));
}
