/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The protocol's records, as one reader may see them. This is the only way out of
 * the module for an address or a task id. Call in the reader's context.
 *
 * Each function fails with -EMSGSIZE unless @skb has the room that is stated.
 */
#ifndef LM_NETLINK_ENCODE_H
#define LM_NETLINK_ENCODE_H

#include <net/netlink.h>

#include "capture/capture.h"

/* For any record but a sample or the greeting. */
#define LM_RECORD_ROOM	(LOCKMON_MAX_NOTE + 512)
#define LM_SAMPLE_ROOM	(LOCKMON_SAMPLE_BYTES + 384)
#define LM_HELLO_ROOM	SZ_8K

struct lm_reader {
	bool sees_addresses;
	struct pid_namespace *ns;
};

/* A row, or a wait in progress, with a key that is made of labels. */
struct lm_row_record {
	const struct lm_key *key;
	const struct lm_tally *tally;	/* NULL for a wait */
	const u64 *histogram;			/* NULL for an unfinished row, or a wait */
	u64 began;				/* for a wait */
};

struct lm_reader lm_reader_of(const struct sk_buff *request);

int lm_put_hello(struct sk_buff *skb, const struct lm_reader *reader);
int lm_put_capture(struct sk_buff *skb, const struct lm_reader *reader,
		   const struct lm_capture *capture, u64 now);
int lm_put_label(struct sk_buff *skb, const struct lm_reader *reader, const struct lm_label *label);
int lm_put_row(struct sk_buff *skb, const struct lm_reader *reader,
	       const struct lm_capture *capture, const struct lm_row_record *row);
int lm_put_sample(struct sk_buff *skb, const struct lm_sample *sample);

#endif /* LM_NETLINK_ENCODE_H */
