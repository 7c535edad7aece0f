/* SPDX-License-Identifier: GPL-2.0 */
/* Answers READ. Process context, in the reader's own task. It takes the fold's mutex. */
#ifndef LM_NETLINK_READ_H
#define LM_NETLINK_READ_H

#include "netlink/dump.h"

/* Fails as a dump does, or with -EINTR if the reader is killed. Then it drains nothing. */
int lm_dump_read(struct lm_dump *dump, struct lm_capture *capture, u32 flags);

#endif /* LM_NETLINK_READ_H */
