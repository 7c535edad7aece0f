// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>
#include <linux/siphash.h>
#include <net/genetlink.h>

#include "compat/lockdown.h"
#include "netlink/access.h"
#include "uapi/lockmon.h"

static siphash_key_t id_key;

void lm_access_init(void)
{
	get_random_bytes(&id_key, sizeof(id_key));
}

u64 lm_address_id(u64 address)
{
	return siphash_1u64(address, &id_key) >> 1;
}

int lm_access_check(const struct sk_buff *request, const struct nlmsghdr *header,
		    struct netlink_ext_ack *extack)
{
	const struct genlmsghdr *generic = nlmsg_data(header);

	if (!netlink_capable(request, CAP_PERFMON) && !netlink_capable(request, CAP_SYS_ADMIN))
		return lm_refuse(extack, -EPERM,
				 "needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace");
	if (generic->version != LOCKMON_PROTOCOL && generic->cmd != LOCKMON_CMD_HELLO)
		return lm_refuse(extack, -EPROTONOSUPPORT,
				 "the module speaks protocol " __stringify(LOCKMON_PROTOCOL) " only");
	return 0;
}

/* kptr_restrict is not exported, but %pK prints zeros if it hides pointers. */
static bool host_hides_pointers(void)
{
	char text[2 * sizeof(long) + 1];

	snprintf(text, sizeof(text), "%pK", &id_key);
	return !text[strspn(text, "0")];
}

static bool is_confidential(void)
{
	/*
	 * The kernel logs each refusal. Lockdown is never lifted, so stop asking after
	 * the first.
	 */
	static bool confidential;

	if (!READ_ONCE(confidential) && lm_lockdown_forbids_reads())
		WRITE_ONCE(confidential, true);
	return READ_ONCE(confidential);
}

bool lm_may_see_addresses(const struct sk_buff *request)
{
	return netlink_capable(request, CAP_SYSLOG) && !host_hides_pointers() && !is_confidential();
}

const char *lm_refuse_user_stacks(const struct sk_buff *request)
{
	if (!netlink_capable(request, CAP_SYS_PTRACE))
		return "user stacks need CAP_SYS_PTRACE in the initial user namespace";
	return NULL;
}

const char *lm_refuse_delays(const struct sk_buff *request)
{
	if (!netlink_capable(request, CAP_SYS_ADMIN))
		return "injecting delay needs CAP_SYS_ADMIN";
	if (lm_lockdown_forbids_changes())
		return "injecting delay is not allowed under lockdown";
	return NULL;
}
