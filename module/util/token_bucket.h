/* SPDX-License-Identifier: GPL-2.0 */
/* A rate limit that allows bursts. Any context. The caller owns the bucket, and serialises. */
#ifndef LM_UTIL_TOKEN_BUCKET_H
#define LM_UTIL_TOKEN_BUCKET_H

#include <linux/kernel.h>

struct lm_token_bucket {
	u64 paid_until;
};

/* Spends @cost nanoseconds of credit, unless that would borrow more than @burst ahead. */
static inline bool lm_token_bucket_take(struct lm_token_bucket *bucket, u64 now, u64 cost,
					u64 burst)
{
	u64 until = max(bucket->paid_until, now) + cost;

	if (until - now > burst)
		return false;
	bucket->paid_until = until;
	return true;
}

#endif /* LM_UTIL_TOKEN_BUCKET_H */
