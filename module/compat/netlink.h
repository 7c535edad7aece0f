/* SPDX-License-Identifier: GPL-2.0 */
/* How generic netlink checks a request's attributes. Process context; no locks. */
#ifndef LM_COMPAT_NETLINK_H
#define LM_COMPAT_NETLINK_H

#include <net/genetlink.h>

#include "compat/compat.h"

/* For a struct genl_family. Newer kernels refuse every attribute unless the family has a policy. */
#ifdef LM_HAVE_FAMILY_POLICY
#define LM_FAMILY_POLICY(attributes)	.policy = attributes,
#else
#define LM_FAMILY_POLICY(attributes)
#endif

/* Refuses any attribute that @policy lacks. Older kernels would ignore it, even a filter. */
static inline int lm_genlmsg_parse(const struct nlmsghdr *header, const struct genl_family *family,
				   struct nlattr **attrs, const struct nla_policy *policy)
{
#ifndef LM_HAVE_FAMILY_POLICY
	const struct nlattr *attr;
	int left;

	nlmsg_for_each_attr(attr, header, GENL_HDRLEN, left)
		if (nla_type(attr) > family->maxattr || policy[nla_type(attr)].type == NLA_UNSPEC)
			return -EINVAL;
	if (left > 0)
		return -EINVAL;
#endif
	return genlmsg_parse(header, family, attrs, family->maxattr, policy, NULL);
}

#endif /* LM_COMPAT_NETLINK_H */
