/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails records why, and returns -1 or NULL. Only main() prints
 * the message, so it survives a full-screen display and tests can read it.
 */
#ifndef LOCKMON_UTIL_ERROR_H
#define LOCKMON_UTIL_ERROR_H

#include "util/util.h"

/*
 * Records a message and returns -1. Lower case, no full stop; "%m" and several
 * lines are fine. Names in it need not be inert, and error_message() may be
 * one of the arguments.
 */
__printf(1, 2) int fail(const char *format, ...);
const char *error_message(void);

/* Prints "lockmon: ..." on stderr at once, unless silenced by -q. */
__printf(1, 2) void notice(const char *format, ...);
void notices_silence(bool silent);

#endif
