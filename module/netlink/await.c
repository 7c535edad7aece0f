// SPDX-License-Identifier: GPL-2.0
#include "netlink/access.h"
#include "netlink/await.h"
#include "probe/clock.h"
#include "uapi/lockmon.h"

#define MAX_LISTENERS 64

/* It is free while @net is NULL. The socket keeps its namespace alive. */
struct listener {
	struct net *net;
	u32 portid;
	u32 sequence;
};

/* Guards these two. */
static DEFINE_SPINLOCK(listeners_lock);
static struct listener listeners[MAX_LISTENERS];
static u64 last_news;

static int wake(struct genl_family *family, const struct listener *listener)
{
	struct sk_buff *skb = genlmsg_new(0, GFP_KERNEL | __GFP_NOWARN);

	if (!skb)
		return -ENOMEM;
	genlmsg_end(skb, genlmsg_put(skb, listener->portid, listener->sequence, family, 0,
				     LOCKMON_CMD_AWAIT));
	return genlmsg_unicast(listener->net, skb, listener->portid);
}

static struct listener *find(const struct net *net, u32 portid)
{
	struct listener *each;

	for (each = listeners; each < listeners + MAX_LISTENERS; each++)
		if (each->net == net && each->portid == portid)
			return each;
	return NULL;
}

int lm_await(struct genl_family *family, struct genl_info *info, const struct nlattr *since)
{
	struct listener listener = { genl_info_net(info), info->snd_portid, info->snd_seq }, *place;
	bool is_late;

	spin_lock(&listeners_lock);
	is_late = !since || last_news >= nla_get_u64(since);
	place = find(listener.net, listener.portid) ?: find(NULL, 0);
	if (place && !is_late)
		*place = listener;
	spin_unlock(&listeners_lock);
	if (is_late)
		return wake(family, &listener);
	return place ? 0 : lm_refuse(info->extack, -EBUSY, __stringify(MAX_LISTENERS)
				     " readers are already following stalls, which is the limit");
}

void lm_await_wake(struct genl_family *family)
{
	struct listener *each, listener;

	for (each = listeners; each < listeners + MAX_LISTENERS; each++) {
		spin_lock(&listeners_lock);
		if (each == listeners)
			last_news = lm_now();
		listener = *each;
		*each = (struct listener){};
		if (listener.net)
			listener.net = maybe_get_net(listener.net);
		spin_unlock(&listeners_lock);
		if (listener.net) {
			wake(family, &listener);
			put_net(listener.net);
		}
	}
}

void lm_await_forget(const struct net *net, u32 portid)
{
	struct listener *listener;

	spin_lock(&listeners_lock);
	listener = find(net, portid);
	if (listener)
		*listener = (struct listener){};
	spin_unlock(&listeners_lock);
}
