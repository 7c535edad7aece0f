/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes waits on lockmon's own locks, to see which sources report them. Process context. Only
 * one wait may be staged at a time. The locks are in probe/staged.h.
 */
#ifndef LM_SOURCE_STAGE_H
#define LM_SOURCE_STAGE_H

#include <linux/workqueue.h>

#include "probe/staged.h"

int lm_stage_init(void);
void lm_stage_exit(void);

/*
 * Makes one wait of @type, after which lm_staged.seen says who saw it. A sleeping wait needs
 * another task, which comes from @queue. Returns false if no wait could be made in time.
 */
bool lm_stage(enum lockmon_type type, struct workqueue_struct *queue);

#endif /* LM_SOURCE_STAGE_H */
