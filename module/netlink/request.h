/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses and checks a request's attributes. Process context, in the requester's own task;
 * no locks. The caller owns what is filled in.
 */
#ifndef LM_NETLINK_REQUEST_H
#define LM_NETLINK_REQUEST_H

#include <net/netlink.h>

#include "capture/capture.h"

extern const struct nla_policy lm_policy[LOCKMON_A_COUNT];

/* @attrs have passed lm_policy. On failure, @extack says why. */
struct lm_request {
	const struct sk_buff *skb;
	struct netlink_ext_ack *extack;
	struct nlattr *attrs[LOCKMON_A_COUNT];
};

/* Fills in the id of the capture that the request names, or else of the socket's own. */
int lm_request_id(const struct lm_request *request, struct lm_capture_id *id);
/* @config->note points into the request. After a failure, there is nothing to free. */
int lm_request_config(const struct lm_request *request, struct lm_capture_config *config);

static inline u32 lm_request_u32(const struct lm_request *request, enum lockmon_attr attr,
				 u32 absent)
{
	return request->attrs[attr] ? nla_get_u32(request->attrs[attr]) : absent;
}

#endif /* LM_NETLINK_REQUEST_H */
