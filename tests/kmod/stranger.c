// SPDX-License-Identifier: GPL-2.0
/* Stands in for another release of lockmon, as far as the handshake. */
#include <linux/module.h>
#include <net/genetlink.h>

/* Not from lockmon's header: no release may renumber these. */
enum { CMD_HELLO = 1 };
enum { ATTR_PROTOCOL = 1, ATTR_VERSION, ATTR_FEATURES };

static unsigned int protocol;
module_param(protocol, uint, 0444);
MODULE_PARM_DESC(protocol, "the protocol to claim");

static struct genl_family family;

/* With no features and no lock types, as on a kernel that has nothing to probe. */
static int hello(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, CMD_HELLO);
	if (!header || nla_put_u32(reply, ATTR_PROTOCOL, protocol) ||
	    nla_put_string(reply, ATTR_VERSION, "99.9-stranger") ||
	    nla_put_u32(reply, ATTR_FEATURES, 0)) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static const struct genl_ops ops[] = {
	{ .cmd = CMD_HELLO, .doit = hello },
};

static struct genl_family family = {
	.name = "lockmon",
	.module = THIS_MODULE,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

static int __init stranger_init(void)
{
	family.version = protocol;
	return genl_register_family(&family);
}

static void __exit stranger_exit(void)
{
	genl_unregister_family(&family);
}

module_init(stranger_init);
module_exit(stranger_exit);
MODULE_DESCRIPTION("Another release's handshake, for lockmon's tests");
MODULE_LICENSE("GPL");
