/* SPDX-License-Identifier: GPL-2.0 */
/* Waits for the readers of data that is about to be freed. Process context, as it sleeps. */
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

#endif /* LM_COMPAT_RCU_H */
