/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails records a message with fail(), and returns -1 or NULL. Headers call
 * that returning "with an error". Only main() prints the message, so it appears after top
 * has restored the terminal, and tests can read it.
 */
#ifndef LOCKMON_UTIL_ERROR_H
#define LOCKMON_UTIL_ERROR_H

#include "util/util.h"

/*
 * Records a message and returns -1. Write it in lower case with no full stop. It may use
 * "%m" and have several lines. The arguments need not be sanitized, and may include
 * error_message().
 */
__printf(1, 2) int fail(const char *format, ...);
/* The last message. It is valid until the next fail(). */
const char *error_message(void);

/* Prints "lockmon: ..." on stderr at once, unless silenced by -q. */
__printf(1, 2) void notice(const char *format, ...);
void notices_silence(bool silent);

#endif
