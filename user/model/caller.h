/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises locking code in a stack, so that reports can name the function that called it. */
#ifndef LOCKMON_MODEL_CALLER_H
#define LOCKMON_MODEL_CALLER_H

#include "util/util.h"

/* @function must have no compiler suffix such as ".isra.0". Either argument may be NULL. */
bool is_locking_code(const char *function, const char *module);
/* Whether @function is where a sleeping task's stack begins. It may be NULL. */
bool is_scheduler_code(const char *function);
/* Whether @function is a general way to sleep, which says nothing of the reason. */
bool is_waiting_code(const char *function, const char *module);
/* Whether @function can be the outermost frame of a complete kernel stack. It may be NULL. */
bool is_outermost_code(const char *function);
/* Whether @function is a step in waking another task. */
bool is_waking_code(const char *function);

#endif
