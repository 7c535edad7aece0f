/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells the kernel's log of very long stalls. On a host that then hangs for good, netconsole or
 * pstore may be all that still works. Process context, with the watchdog's mutex held.
 */
#ifndef LM_CAPTURE_STALL_PRINT_H
#define LM_CAPTURE_STALL_PRINT_H

#include "capture/stall_log.h"

/* Prints a line for each such stall that has had none, within a rate limit. */
void lm_stalls_print(struct lm_stall_log *log);

#endif /* LM_CAPTURE_STALL_PRINT_H */
