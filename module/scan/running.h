/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the stack of a task that is on a CPU, by interrupting that CPU. Process context. One
 * request is made at a time, and none while a CPU has left the last one unanswered.
 */
#ifndef LM_SCAN_RUNNING_H
#define LM_SCAN_RUNNING_H

#include "probe/profile.h"

/* Sets @activity's stack, unless the task with the global @id is gone from @cpu, or it is stuck. */
void lm_running_stack(pid_t id, unsigned int cpu, struct lm_activity *activity);
/* Waits for any answer that is still owed. */
void lm_running_exit(void);

#endif /* LM_SCAN_RUNNING_H */
