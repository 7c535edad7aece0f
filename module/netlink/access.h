/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a requester may do and see. Process context; no locks. Call these in the
 * requester's own task, since both it and the task that opened its socket must have the
 * privilege.
 */
#ifndef LM_NETLINK_ACCESS_H
#define LM_NETLINK_ACCESS_H

#include <linux/netlink.h>

void lm_access_init(void);

/* Whether the request may be served at all; if not, @extack says why. */
int lm_access_check(const struct sk_buff *request, const struct nlmsghdr *header,
		    struct netlink_ext_ack *extack);
bool lm_may_see_addresses(const struct sk_buff *request);
/* These two return the reason to refuse, or NULL. */
const char *lm_refuse_user_stacks(const struct sk_buff *request);
const char *lm_refuse_delays(const struct sk_buff *request);

/* Returns the id that replaces a lock's address, for a reader who may not see addresses. */
u64 lm_address_id(u64 address);

/* Tells the requester @why, which must be a static string, and returns @err. */
static inline int lm_refuse(struct netlink_ext_ack *extack, int err, const char *why)
{
	if (extack)
		extack->_msg = why;
	return err;
}

#endif /* LM_NETLINK_ACCESS_H */
