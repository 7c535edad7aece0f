/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that the kernel's tracepoints call. Probe context, though interrupts may
 * still be on: event.h turns them off. source/tracepoint.c registers these, and fills in
 * the table of types before it does.
 */
#ifndef LM_PROBE_HANDLER_TRACEPOINT_H
#define LM_PROBE_HANDLER_TRACEPOINT_H

#include <linux/limits.h>
#include <linux/sched.h>

struct cgroup;

/* The lock type for each value of contention_begin's flags, of which six bits are in use. */
extern u8 lm_types_by_flags[U8_MAX + 1];

/* The tracepoints dictate these prototypes. */
void lm_on_begin(void *data, void *lock, unsigned int flags);
void lm_on_end(void *data, void *lock, int ret);
void lm_on_release(void *data, void *lock);
void lm_on_fork(void *data, struct task_struct *parent, struct task_struct *child);
void lm_on_mkdir(void *data, struct cgroup *cgroup, const char *path);
void lm_on_rmdir(void *data, struct cgroup *cgroup, const char *path);

#endif /* LM_PROBE_HANDLER_TRACEPOINT_H */
