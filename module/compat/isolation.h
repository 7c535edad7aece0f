/* SPDX-License-Identifier: GPL-2.0 */
/* Which CPUs the administrator has set apart. Process context; no locks. */
#ifndef LM_COMPAT_ISOLATION_H
#define LM_COMPAT_ISOLATION_H

#include <linux/sched/isolation.h>

#include "compat/compat.h"

#ifndef LM_HAVE_HOUSEKEEPING_TYPES
#define HK_TYPE_TICK	HK_FLAG_TICK
#define HK_TYPE_DOMAIN	HK_FLAG_DOMAIN
#endif

/* Whether @cpu is in nohz_full. */
static inline bool lm_cpu_is_tickless(unsigned int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_TICK);
}

static inline bool lm_cpu_is_isolated(unsigned int cpu)
{
	return lm_cpu_is_tickless(cpu) || !housekeeping_cpu(cpu, HK_TYPE_DOMAIN);
}

#endif /* LM_COMPAT_ISOLATION_H */
