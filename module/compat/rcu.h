/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of RCU that older kernels kept apart. Process context. */
#ifndef LM_COMPAT_RCU_H
#define LM_COMPAT_RCU_H

#include <linux/rcupdate.h>

#include "compat/compat.h"

/* Waits for RCU's readers, and for all code that has preemption off, as probes do. */
static inline void lm_synchronize(void)
{
#if defined(LM_HAVE_SCHED_RCU) && defined(CONFIG_PREEMPT_RCU)
	synchronize_sched();
#endif
	synchronize_rcu();
}

/* These guard the list of modules, which older kernels free after the other kind of grace period. */
static inline void lm_modules_read_lock(void)
{
	rcu_read_lock();
	if (__is_defined(LM_HAVE_SCHED_RCU))
		preempt_disable();
}

static inline void lm_modules_read_unlock(void)
{
	if (__is_defined(LM_HAVE_SCHED_RCU))
		preempt_enable();
	rcu_read_unlock();
}

#endif /* LM_COMPAT_RCU_H */
