/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints that lockmon uses, whether or not this kernel has them. Any context. */
#ifndef LM_COMPAT_TRACEPOINTS_H
#define LM_COMPAT_TRACEPOINTS_H

#include <linux/spinlock.h>
#include <linux/tracepoint.h>

#include "compat/compat.h"

#include <trace/events/lock.h>
#include <trace/events/sched.h>
#include <trace/events/timer.h>

/* Stand-ins let the code for a missing tracepoint compile. It is never registered. */
#ifndef LM_HAVE_CONTENTION_TRACEPOINTS
#define check_trace_callback_type_contention_begin(handler)
#define check_trace_callback_type_contention_end(handler)
#ifndef LCB_F_SPIN
enum { LCB_F_SPIN = 1, LCB_F_READ = 2, LCB_F_WRITE = 4, LCB_F_RT = 8, LCB_F_PERCPU = 16 };
#endif
#ifndef LCB_F_MUTEX
enum { LCB_F_MUTEX = 32 };
#endif
#endif

#ifndef LM_HAVE_RELEASE_TRACEPOINT
#define check_trace_callback_type_contended_release(handler)
#endif

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#else
#define check_trace_callback_type_cgroup_mkdir(handler)
#define check_trace_callback_type_cgroup_rmdir(handler)
#endif

/* An x86 guest may replace queued spinlocks with test-and-set ones, which have no tracepoint. */
static inline bool lm_spinlocks_may_be_untraced(void)
{
#if defined(CONFIG_X86) && defined(CONFIG_PARAVIRT)
	return boot_cpu_has(X86_FEATURE_HYPERVISOR);
#else
	return false;
#endif
}

#endif /* LM_COMPAT_TRACEPOINTS_H */
