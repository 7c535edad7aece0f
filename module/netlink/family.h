/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The generic netlink family; uapi/lockmon_netlink.h describes the protocol. Process
 * context. Requests run in parallel, each in its requester's task, with no lock held.
 */
#ifndef LM_NETLINK_FAMILY_H
#define LM_NETLINK_FAMILY_H

int lm_netlink_init(void);
/* No request is being served once this returns. */
void lm_netlink_exit(void);
/* Wakes the readers that wait to hear of stalls. */
void lm_netlink_announce(void);

#endif /* LM_NETLINK_FAMILY_H */
