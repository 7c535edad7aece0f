/* SPDX-License-Identifier: GPL-2.0 */
/* Answers SCAN. Process context, in the reader's own task. It waits for no lock. */
#ifndef LM_NETLINK_WAITS_H
#define LM_NETLINK_WAITS_H

#include "netlink/dump.h"

/* @capture may be NULL. This fails as a dump does. */
int lm_dump_waits(struct lm_dump *dump, struct lm_capture *capture);

#endif /* LM_NETLINK_WAITS_H */
