// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <net/genetlink.h>

#include "compat/netlink.h"
#include "netlink/access.h"
#include "netlink/await.h"
#include "netlink/family.h"
#include "netlink/read.h"
#include "netlink/request.h"
#include "netlink/waits.h"

static struct genl_family family;

static int no_memory(struct netlink_ext_ack *extack)
{
	return lm_refuse(extack, -ENOMEM, "out of memory");
}

static int no_capture(struct netlink_ext_ack *extack)
{
	return lm_refuse(extack, -ENOENT, "no such capture is running");
}

/* Checks who made @request, and fills in its attributes. Not every kernel does that first. */
static int admit(struct lm_request *request, const struct nlmsghdr *header)
{
	int err = lm_access_check(request->skb, header, request->extack);

	if (!err && lm_genlmsg_parse(header, &family, request->attrs, lm_policy))
		err = lm_refuse(request->extack, -EINVAL, "an attribute is unknown or malformed");
	return err;
}

/* Replies with a CAPTURE record or, if @capture is NULL, as to HELLO. */
static int reply(struct sk_buff *request, struct genl_info *info, const struct lm_capture *capture)
{
	struct sk_buff *skb = genlmsg_new(capture ? LM_RECORD_ROOM : LM_HELLO_ROOM,
					  GFP_KERNEL | __GFP_NOWARN);
	struct lm_reader reader = lm_reader_of(request);
	void *header;

	if (!skb)
		return no_memory(info->extack);
	header = genlmsg_put_reply(skb, info, &family, 0, info->genlhdr->cmd);
	if (!header || (capture ? lm_put_capture(skb, &reader, capture, ktime_get_ns()) :
				  lm_put_hello(skb, &reader))) {
		nlmsg_free(skb);
		return no_memory(info->extack);
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int hello(struct sk_buff *skb, struct genl_info *info)
{
	return lm_access_check(skb, info->nlhdr, info->extack) ?: reply(skb, info, NULL);
}

static int start(struct sk_buff *skb, struct genl_info *info)
{
	struct lm_request request = { skb, info->extack };
	struct lm_capture_config config;
	struct lm_capture *capture;
	const char *why = NULL;
	int err;

	err = admit(&request, info->nlhdr) ?: lm_request_config(&request, &config);
	if (err)
		return err;
	capture = lm_capture_start(&config, &why);
	if (IS_ERR(capture)) {
		err = PTR_ERR(capture);
		return err == -ENOMEM && !why ? no_memory(info->extack) :
		       lm_refuse(info->extack, err, why ?: "a probe could not be attached");
	}
	err = reply(skb, info, capture);
	lm_capture_put(capture);
	/* A requester that is told of failure must not be left with a capture. */
	if (err)
		lm_capture_stop(&config.id);
	return err;
}

static int stop(struct sk_buff *skb, struct genl_info *info)
{
	struct lm_request request = { skb, info->extack };
	struct lm_capture_id id;
	int err;

	err = admit(&request, info->nlhdr) ?: lm_request_id(&request, &id);
	if (err)
		return err;
	return lm_capture_stop(&id) ? 0 : no_capture(info->extack);
}

static int await(struct sk_buff *skb, struct genl_info *info)
{
	struct lm_request request = { skb, info->extack };

	return admit(&request, info->nlhdr) ?: lm_await(&family, info, request.attrs[LOCKMON_A_SINCE]);
}

void lm_netlink_announce(void)
{
	lm_await_wake(&family);
}

/* Gives the requester a message for an error from dump.h. */
static int explain(int err, struct netlink_ext_ack *extack)
{
	if (err == -EBUSY)
		return lm_refuse(extack, err,
				 "too much data is waiting to be read (limit: 1/8 of RAM); check for stalled readers");
	if (err == -EINTR)
		return lm_refuse(extack, err, "the reader was killed");
	return err ? no_memory(extack) : 0;
}

static int check_read(const struct lm_request *request, const struct lm_capture *capture, u32 flags)
{
	const char *why = NULL;

	if (flags & ~LOCKMON_READ_ALL)
		return lm_refuse(request->extack, -EINVAL, "unknown read flag");
	if (flags & LOCKMON_READ_DRAIN && lm_capture_is_named(capture))
		why = "a named capture cannot be drained, as other readers need its rows";
	else if (capture->state.ustacks)
		why = lm_refuse_user_stacks(request->skb);
	return why ? lm_refuse(request->extack, -EPERM, why) : 0;
}

static u8 command_of(const struct netlink_callback *cb)
{
	return ((const struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

/* Answers READ, SCAN or STALLS. */
static int read_capture(struct lm_dump *dump, const struct lm_request *request, u8 command)
{
	struct netlink_ext_ack *extack = request->extack;
	struct lm_capture *capture;
	struct lm_capture_id id;
	u32 flags;
	int err;

	err = lm_request_id(request, &id);
	if (err)
		return err;
	dump->reader.wants_ids = request->attrs[LOCKMON_A_WANT_IDS];
	capture = lm_capture_get(&id);
	if (command == LOCKMON_CMD_SCAN) {
		err = explain(lm_dump_waits(dump, capture), extack);
		if (capture)
			lm_capture_put(capture);
		return err;
	}
	if (!capture)
		return no_capture(extack);
	flags = lm_request_u32(request, LOCKMON_A_READ_FLAGS,
			       LOCKMON_READ_ROWS | LOCKMON_READ_IN_PROGRESS);
	if (command == LOCKMON_CMD_STALLS)
		err = explain(lm_dump_stalls(dump, capture), extack);
	else
		err = check_read(request, capture, flags) ?:
		      explain(lm_dump_read(dump, capture, flags), extack);
	lm_capture_put(capture);
	return err;
}

static struct lm_dump *dump_of(const struct netlink_callback *cb)
{
	return (struct lm_dump *)cb->args[0];
}

static int make_dump(struct netlink_callback *cb, struct netlink_ext_ack *extack)
{
	struct lm_request request = { cb->skb, extack };
	int err = admit(&request, cb->nlh);
	struct lm_dump *dump;

	if (err)
		return err;
	dump = lm_dump_alloc(cb->skb);
	if (!dump)
		return no_memory(extack);
	err = command_of(cb) == LOCKMON_CMD_STATUS ? explain(lm_dump_status(dump), extack) :
						     read_capture(dump, &request, command_of(cb));
	if (err)
		lm_dump_free(dump);
	else
		cb->args[0] = (long)dump;
	return err;
}

/*
 * Only this callback is certain to run in the requester's task, so all the work is done here.
 * A refusal must also end here, since a dump that has begun keeps the module loaded. Older
 * kernels would send it without its message. So this sends it, and -EINTR says that it has.
 */
static int dump_start(struct netlink_callback *cb)
{
	struct netlink_ext_ack extack = {};
	int err = make_dump(cb, &extack);

	if (!err) {
		cb->min_dump_alloc = nlmsg_total_size(genlmsg_total_size(dump_of(cb)->largest));
		return 0;
	}

	netlink_ack(cb->skb, (struct nlmsghdr *)cb->nlh, err, &extack);
	return -EINTR;
}

static int dump_send(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct nlattr *record;

	while ((record = lm_dump_peek(dump_of(cb)))) {
		size_t size = NLA_ALIGN(record->nla_len);
		void *header;

		if (skb_tailroom(skb) < nlmsg_total_size(genlmsg_total_size(size)))
			return skb->len ?: -EMSGSIZE;
		header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
				     NLM_F_MULTI, command_of(cb));
		skb_put_data(skb, record, size);
		genlmsg_end(skb, header);
		lm_dump_advance(dump_of(cb));
	}
	return 0;
}

static int dump_done(struct netlink_callback *cb)
{
	lm_dump_free(dump_of(cb));
	return 0;
}

/* These check privilege themselves, as GENL_ADMIN_PERM would ask for CAP_NET_ADMIN. */
static const struct genl_ops operations[] = {
	{ .cmd = LOCKMON_CMD_HELLO, .doit = hello },
	{ .cmd = LOCKMON_CMD_START, .doit = start },
	{ .cmd = LOCKMON_CMD_STOP, .doit = stop },
	{ .cmd = LOCKMON_CMD_STATUS, .start = dump_start, .dumpit = dump_send, .done = dump_done },
	{ .cmd = LOCKMON_CMD_READ, .start = dump_start, .dumpit = dump_send, .done = dump_done },
	{ .cmd = LOCKMON_CMD_SCAN, .start = dump_start, .dumpit = dump_send, .done = dump_done },
	{ .cmd = LOCKMON_CMD_STALLS, .start = dump_start, .dumpit = dump_send, .done = dump_done },
	{ .cmd = LOCKMON_CMD_AWAIT, .doit = await },
};

static struct genl_family family __ro_after_init = {
	.name = LOCKMON_FAMILY,
	.version = LOCKMON_PROTOCOL,
	.maxattr = LOCKMON_A_COUNT - 1,
	LM_FAMILY_POLICY(lm_policy)
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.module = THIS_MODULE,
	.netnsok = true,
	/* Otherwise every other family would wait while probes are attached. */
	.parallel_ops = true,
};

static int on_socket_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;

	if (event == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC) {
		lm_await_forget(socket->net, socket->portid);
		lm_capture_stop(&(struct lm_capture_id){ "", socket->net, socket->portid });
	}
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = on_socket_event };

int lm_netlink_init(void)
{
	int err = netlink_register_notifier(&socket_notifier);

	if (err)
		return err;
	err = genl_register_family(&family);
	if (err)
		netlink_unregister_notifier(&socket_notifier);
	return err;
}

void lm_netlink_exit(void)
{
	genl_unregister_family(&family);
	/* Nothing will say when these sockets close. */
	lm_netlink_announce();
	netlink_unregister_notifier(&socket_notifier);
}
