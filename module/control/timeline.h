/* SPDX-License-Identifier: GPL-2.0 */
/* Allocates the tasks' timelines. Process context; source/attach.c serialises. */
#ifndef LM_CONTROL_TIMELINE_H
#define LM_CONTROL_TIMELINE_H

#include "probe/timeline.h"

int lm_timelines_start(void);
/* This waits until no probe uses them. */
void lm_timelines_stop(void);

#endif /* LM_CONTROL_TIMELINE_H */
