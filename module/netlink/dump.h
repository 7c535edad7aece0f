/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of one dump, all written before the first is sent. A dump holds
 * nothing of a capture's, so a slow or dead reader is in nobody's way.
 *
 * Process context. Fill it in the reader's own.
 */
#ifndef LM_NETLINK_DUMP_H
#define LM_NETLINK_DUMP_H

#include "netlink/encode.h"

struct lm_dump;

struct lm_dump *lm_dump_alloc(const struct sk_buff *request);
/* Takes NULL too. */
void lm_dump_free(struct lm_dump *dump);

/* These fail with -ENOMEM, or -EBUSY if reports hold too much. Then nothing is drained. */
int lm_dump_status(struct lm_dump *dump);
int lm_dump_read(struct lm_dump *dump, struct lm_capture *capture, u32 flags);

/* The next record to send, or NULL; and the step past it. */
const struct nlattr *lm_dump_peek(const struct lm_dump *dump);
void lm_dump_advance(struct lm_dump *dump);

#endif /* LM_NETLINK_DUMP_H */
