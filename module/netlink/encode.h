/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the protocol's records, showing only what one reader may see. This is the only
 * way in which an address or a task id leaves the module. Each function fails with
 * -EMSGSIZE, and leaves @skb as it was, if that has too little room.
 *
 * Process context, in the reader's own task. The caller holds a reference to the capture
 * and, for labels and rows, the fold's mutex.
 */
#ifndef LM_NETLINK_ENCODE_H
#define LM_NETLINK_ENCODE_H

#include <net/netlink.h>

#include "capture/capture.h"
#include "scan/found.h"
#include "util/locktype.h"

/* This holds any record but a user stack, and with its headers fits in a page on most kernels. */
#define LM_RECORD_ROOM	3584
/* Under PREEMPT_RT, more locks have an inner spinlock, and so a second name. */
#define LM_HELLO_ROOM	LM_IF_RT(2 * LM_RECORD_ROOM, LM_RECORD_ROOM)
#define LM_USTACK_ROOM	(LOCKMON_SAMPLE_BYTES + 384)

struct lm_reader {
	bool sees_addresses;
	struct pid_namespace *ns;
	bool wants_ids;
};

/* The contents of a ROW, WAIT or STALL record. */
struct lm_row_record {
	const struct lm_label_key *key;
	const struct lm_tally *tally;	/* only for a ROW record */
	const u64 *histogram;		/* NULL unless the row is of ended waits */
	const struct lm_scan_wait *wait;	/* only for a WAIT record */
	const struct lm_stall *stall;	/* only for a STALL record */
};

struct lm_reader lm_reader_of(const struct sk_buff *request);

int lm_put_hello(struct sk_buff *skb, const struct lm_reader *reader);
int lm_put_capture(struct sk_buff *skb, const struct lm_reader *reader,
		   const struct lm_capture *capture, u64 now);
/* Writes the CAPTURE record that begins the reply to a scan. */
int lm_put_scan(struct sk_buff *skb, const struct lm_reader *reader, u64 now);
int lm_put_label(struct sk_buff *skb, const struct lm_reader *reader, const struct lm_label *label);
/* The ids in @row are from @ns. */
int lm_put_row(struct sk_buff *skb, const struct lm_reader *reader, struct pid_namespace *ns,
	       const struct lm_row_record *row);
int lm_put_ustack(struct sk_buff *skb, const struct lm_ustack *ustack);

#endif /* LM_NETLINK_ENCODE_H */
