/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dump is the reply to one STATUS or READ request. All of its records are written
 * before the first is sent, so it keeps no hold on a capture, and a slow or dead reader
 * delays nobody else.
 *
 * Process context. Fill it in the reader's own task. The netlink callback owns it, so it
 * needs no lock; lm_dump_read() takes the fold's mutex itself.
 */
#ifndef LM_NETLINK_DUMP_H
#define LM_NETLINK_DUMP_H

#include "netlink/encode.h"

struct lm_dump;

struct lm_dump *lm_dump_alloc(const struct sk_buff *request);
/* This accepts NULL. */
void lm_dump_free(struct lm_dump *dump);

/*
 * These fail with -ENOMEM, with -EBUSY if unread dumps hold too much memory, or with
 * -EINTR if the reader is killed. A read that fails drains nothing.
 */
int lm_dump_status(struct lm_dump *dump);
int lm_dump_read(struct lm_dump *dump, struct lm_capture *capture, u32 flags);

/* Returns the next record to send, or NULL. lm_dump_advance() moves past it. */
const struct nlattr *lm_dump_peek(const struct lm_dump *dump);
void lm_dump_advance(struct lm_dump *dump);

#endif /* LM_NETLINK_DUMP_H */
