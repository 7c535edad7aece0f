/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dump is the reply to one STATUS, READ, SCAN or STALLS request. All of its records are
 * written before the first is sent, so it keeps no hold on a capture, and a slow or dead reader
 * delays nobody else.
 *
 * Process context. Fill it in the reader's own task. The netlink callback owns it, so it
 * needs no lock.
 */
#ifndef LM_NETLINK_DUMP_H
#define LM_NETLINK_DUMP_H

#include "netlink/encode.h"

/**
 * struct lm_dump - records that are waiting to be sent
 * @chunks: the records
 * @reader: who they are for
 * @largest: no record is larger than this
 * @serial: marks the labels that are in it
 * @err: -ENOMEM, or -EBUSY if unread dumps hold too much memory. Nothing more is written then.
 */
struct lm_dump {
	struct sk_buff_head chunks;
	struct lm_reader reader;
	size_t largest;
	u32 serial;
	int err;
};

struct lm_dump *lm_dump_alloc(const struct sk_buff *request);
/* This accepts NULL. */
void lm_dump_free(struct lm_dump *dump);

/* Returns where to write a record of up to @size, or NULL. */
struct sk_buff *lm_dump_room(struct lm_dump *dump, size_t size);
void lm_dump_capture(struct lm_dump *dump, const struct lm_capture *capture, u64 now);
/* Adds @row, after any of its @labels that are not there yet. Its ids are from @ns. */
void lm_dump_row(struct lm_dump *dump, struct lm_labels *labels, struct pid_namespace *ns,
		 const struct lm_row_record *row);
/* Adds every running capture, and returns @dump->err. */
int lm_dump_status(struct lm_dump *dump);
/* Adds @capture and its stalls. Returns @dump->err, or -EINTR. */
int lm_dump_stalls(struct lm_dump *dump, struct lm_capture *capture);

/* Returns the next record to send, or NULL. lm_dump_advance() moves past it. */
const struct nlattr *lm_dump_peek(const struct lm_dump *dump);
void lm_dump_advance(struct lm_dump *dump);

#endif /* LM_NETLINK_DUMP_H */
