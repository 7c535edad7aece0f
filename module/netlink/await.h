/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sockets that wait to hear of stalls; see LOCKMON_CMD_AWAIT. A request only leaves its
 * address here, since one that slept would keep other netlink families from being registered.
 * Process context. The lock is inside await.c.
 */
#ifndef LM_NETLINK_AWAIT_H
#define LM_NETLINK_AWAIT_H

#include <net/genetlink.h>

int lm_await(struct genl_family *family, struct genl_info *info, const struct nlattr *since);
/* Replies to all that wait. */
void lm_await_wake(struct genl_family *family);
/* Call this before a socket is closed. */
void lm_await_forget(const struct net *net, u32 portid);

#endif /* LM_NETLINK_AWAIT_H */
