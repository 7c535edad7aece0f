/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out about the locks of a scan's waits, and who holds them. Process context; no locks. */
#ifndef LM_SCAN_HOLDER_H
#define LM_SCAN_HOLDER_H

#include "scan/found.h"

int lm_scan_find_holders(struct lm_scan *scan);

#endif /* LM_SCAN_HOLDER_H */
