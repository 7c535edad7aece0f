// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <net/sock.h>

#include "compat/user.h"
#include "control/filter.h"
#include "netlink/access.h"
#include "netlink/request.h"
#include "util/memory.h"

#define MAX_CPUS	8192
#define LIMIT(name)	__stringify(LOCKMON_##name)

/* Limits are checked below, where the refusal can state them. */
const struct nla_policy lm_policy[LOCKMON_A_COUNT] = {
	[LOCKMON_A_NAME] = { .type = NLA_NUL_STRING },
	[LOCKMON_A_DIMS] = { .type = NLA_U64 },
	[LOCKMON_A_DEPTH] = { .type = NLA_U32 },
	[LOCKMON_A_ROWS] = { .type = NLA_U32 },
	[LOCKMON_A_PROBE] = { .type = NLA_U32 },
	[LOCKMON_A_NOTE] = { .type = NLA_BINARY },
	[LOCKMON_A_TYPES] = { .type = NLA_U64 },
	[LOCKMON_A_CPUS] = { .type = NLA_BINARY },
	[LOCKMON_A_PIDS] = { .type = NLA_BINARY },
	[LOCKMON_A_TIDS] = { .type = NLA_BINARY },
	[LOCKMON_A_CGROUPS] = { .type = NLA_BINARY },
	[LOCKMON_A_RANGES] = { .type = NLA_BINARY },
	[LOCKMON_A_CLASSES] = { .type = NLA_BINARY },
	[LOCKMON_A_MIN_WAIT] = { .type = NLA_U64 },
	[LOCKMON_A_DELAYS] = { .type = NLA_BINARY },
	[LOCKMON_A_READ_FLAGS] = { .type = NLA_U32 },
	[LOCKMON_A_EVENTS_ONLY] = { .type = NLA_FLAG },
	[LOCKMON_A_RETEST] = { .type = NLA_FLAG },
	[LOCKMON_A_THRESHOLD] = { .type = NLA_U64 },
	[LOCKMON_A_SINCE] = { .type = NLA_U64 },
	[LOCKMON_A_WANT_IDS] = { .type = NLA_FLAG },
	[LOCKMON_A_SUBPATHS] = { .type = NLA_BINARY },
};

static int invalid(const struct lm_request *request, const char *why)
{
	return lm_refuse(request->extack, -EINVAL, why);
}

static u64 get_u64(const struct lm_request *request, enum lockmon_attr attr, u64 absent)
{
	return request->attrs[attr] ? nla_get_u64(request->attrs[attr]) : absent;
}

int lm_request_id(const struct lm_request *request, struct lm_capture_id *id)
{
	const struct nlattr *attr = request->attrs[LOCKMON_A_NAME];
	const char *c;

	memset(id, 0, sizeof(*id));
	if (!attr) {
		id->net = sock_net(request->skb->sk);
		id->portid = NETLINK_CB(request->skb).portid;
		return 0;
	}
	if (strscpy(id->name, nla_data(attr), sizeof(id->name)) <= 0)
		return invalid(request, "a capture's name must have 1 to 31 characters");
	for (c = id->name; *c; c++)
		if (!isascii(*c) || !(isalnum(*c) || strchr("_-.", *c)))
			return invalid(request,
				       "a capture's name may contain only letters, digits, _, - and .");
	return 0;
}

union element {
	u32 id;
	u64 cgroup;
	struct lockmon_range range;
	struct lockmon_delay delay;
};

static int take_cpu(struct lm_capture_config *config, const union element *element)
{
	return lm_filter_add_cpu(config->filter, element->id);
}

static int take_process(struct lm_capture_config *config, const union element *element)
{
	return lm_filter_add_process(config->filter, element->id);
}

static int take_thread(struct lm_capture_config *config, const union element *element)
{
	return lm_filter_add_thread(config->filter, element->id);
}

static int take_cgroup(struct lm_capture_config *config, const union element *element)
{
	lm_filter_add_cgroup(config->filter, element->cgroup);
	return 0;
}

static int take_lock(struct lm_capture_config *config, const union element *element)
{
	if (element->range.start >= element->range.end)
		return -EINVAL;
	lm_filter_add_range(config->filter, element->range);
	return 0;
}

static int take_delay(struct lm_capture_config *config, const union element *element)
{
	if (element->delay.ns > LOCKMON_MAX_DELAY_NS)
		return -EINVAL;
	if (!config->delays)
		config->delays = kzalloc(sizeof(*config->delays), LM_GFP);
	if (!config->delays)
		return -ENOMEM;
	config->delays->deadline = ktime_get_ns() + LM_DELAY_LIFETIME_NS;
	config->delays->terms[config->delays->count++] = element->delay;
	return 0;
}

static const struct list {
	enum lockmon_attr attr;
	size_t element_size;
	size_t max;
	int (*add)(struct lm_capture_config *config, const union element *element);
	const char *bad_length;
	const char *bad_element;
} lists[] = {
	{ LOCKMON_A_CPUS, sizeof(u32), MAX_CPUS, take_cpu,
	  "a filter takes 1 to " __stringify(MAX_CPUS) " CPUs", "no such CPU" },
	{ LOCKMON_A_PIDS, sizeof(u32), LOCKMON_MAX_IDS, take_process,
	  "a filter takes 1 to " LIMIT(MAX_IDS) " processes", "no such process" },
	{ LOCKMON_A_TIDS, sizeof(u32), LOCKMON_MAX_IDS, take_thread,
	  "a filter takes 1 to " LIMIT(MAX_IDS) " threads", "no such thread" },
	{ LOCKMON_A_CGROUPS, sizeof(u64), LOCKMON_MAX_TERMS, take_cgroup,
	  "a filter takes 1 to " LIMIT(MAX_TERMS) " cgroups" },
	{ LOCKMON_A_RANGES, sizeof(struct lockmon_range), LOCKMON_MAX_TERMS, take_lock,
	  "a filter takes 1 to " LIMIT(MAX_TERMS) " locks", "a range of addresses is empty" },
	{ LOCKMON_A_DELAYS, sizeof(struct lockmon_delay), LOCKMON_MAX_TERMS, take_delay,
	  "a capture takes 1 to " LIMIT(MAX_TERMS) " delays", "a delay may be at most 10 ms" },
};

static int parse_list(const struct lm_request *request, struct lm_capture_config *config,
		      const struct list *list)
{
	const struct nlattr *attr = request->attrs[list->attr];
	union element element;
	size_t offset, size;
	int err;

	if (!attr)
		return 0;
	size = nla_len(attr);
	if (!size || size % list->element_size || size / list->element_size > list->max)
		return invalid(request, list->bad_length);
	for (offset = 0; offset < size; offset += list->element_size) {
		memcpy(&element, nla_data(attr) + offset, list->element_size);
		err = list->add(config, &element);
		if (err)
			return lm_refuse(request->extack, err,
					 err == -ENOMEM ? "out of memory" : list->bad_element);
	}
	return 0;
}

static int parse_classes(const struct lm_request *request, struct lm_capture_config *config)
{
	const struct nlattr *attr = request->attrs[LOCKMON_A_CLASSES];
	const char *name, *end;
	unsigned int count = 0;

	if (!attr)
		return 0;
	name = nla_data(attr);
	end = name + nla_len(attr);
	if (name == end || end[-1])
		return invalid(request, "each lock class must end with a NUL");
	for (; name < end; name += strlen(name) + 1) {
		if (++count > LOCKMON_MAX_TERMS)
			return invalid(request, "a filter takes 1 to " LIMIT(MAX_TERMS) " locks");
		if (lm_filter_add_class(config->filter, name))
			return lm_refuse(request->extack, -ENOENT, "no such lock class");
	}
	return 0;
}

static int parse_subpaths(const struct lm_request *request, struct lm_filter *filter)
{
	const struct nlattr *attr = request->attrs[LOCKMON_A_SUBPATHS];
	const char *subpath, *end;
	unsigned int i;
	size_t length;

	if (!attr)
		return 0;

	subpath = nla_data(attr);
	end = subpath + nla_len(attr);
	for (i = 0; i < filter->nr_cgroups; i++, subpath += length + 1) {
		length = strnlen(subpath, end - subpath);
		if (subpath + length == end || length >= LOCKMON_MAX_PATH || (length && *subpath != '/'))
			break;
		if (lm_filter_set_subpath(filter, i, subpath))
			return lm_refuse(request->extack, -ENOMEM, "out of memory");
	}
	if (i < filter->nr_cgroups || subpath != end)
		return invalid(request, "each cgroup needs one subpath, of under " LIMIT(MAX_PATH) " bytes");
	return 0;
}

static int parse_filter(const struct lm_request *request, struct lm_capture_config *config)
{
	u64 types = get_u64(request, LOCKMON_A_TYPES, LM_ALL_TYPES);
	unsigned int i;
	int err;

	if (!types || types & ~(u64)LM_ALL_TYPES)
		return invalid(request, "this version of the module does not know that lock type");
	config->filter->types = types;
	config->filter->events_only = request->attrs[LOCKMON_A_EVENTS_ONLY];
	config->filter->min_wait = get_u64(request, LOCKMON_A_MIN_WAIT, 0);
	err = parse_classes(request, config);
	for (i = 0; !err && i < ARRAY_SIZE(lists); i++)
		err = parse_list(request, config, &lists[i]);
	return err ?: parse_subpaths(request, config->filter);
}

static int parse_shape(const struct lm_request *request, struct lm_capture_config *config)
{
	const struct nlattr *note = request->attrs[LOCKMON_A_NOTE];
	u64 dims = get_u64(request, LOCKMON_A_DIMS, LOCKMON_DEFAULT_DIMS);

	config->dims = dims;
	config->depth = lm_request_u32(request, LOCKMON_A_DEPTH, LOCKMON_DEFAULT_DEPTH);
	config->rows = lm_request_u32(request, LOCKMON_A_ROWS, 0);
	config->probe = lm_request_u32(request, LOCKMON_A_PROBE, LOCKMON_PROBE_AUTO);
	config->retest = request->attrs[LOCKMON_A_RETEST];
	config->note = note ? nla_data(note) : "";
	config->note_size = note ? nla_len(note) : 0;
	if (config->dims & LOCKMON_HOLDER_DIMS)
		config->dims |= LOCKMON_DIM_HOLDER;

	if (dims & ~(u64)LOCKMON_DIM_ALL)
		return invalid(request, "this version of the module does not know that dimension");
	if (!config->depth || config->depth > LOCKMON_MAX_DEPTH)
		return invalid(request, "the stack depth must be 1 to " LIMIT(MAX_DEPTH) " frames");
	if (request->attrs[LOCKMON_A_ROWS] &&
	    (config->rows < LOCKMON_MIN_ROWS || config->rows > LOCKMON_MAX_ROWS))
		return invalid(request,
			       "the limit on rows must be " LIMIT(MIN_ROWS) " to " LIMIT(MAX_ROWS));
	if (config->probe > LOCKMON_PROBE_KRETPROBE)
		return invalid(request, "unknown probe source");
	if (config->note_size > LOCKMON_MAX_NOTE)
		return invalid(request,
			       "a capture's note may have at most " LIMIT(MAX_NOTE) " bytes");
	if (config->dims & LOCKMON_DIM_USER_STACK && !LM_CAN_COPY_USER_STACKS)
		return lm_refuse(request->extack, -EOPNOTSUPP,
				 "user stacks are not supported on this architecture");
	return 0;
}

static const char *forbid(const struct lm_request *request, const struct lm_capture_config *config)
{
	bool user_stacks = config->dims & LOCKMON_DIM_USER_STACK;
	bool delays = request->attrs[LOCKMON_A_DELAYS];
	const char *why = NULL;

	if (config->id.name[0] && user_stacks)
		return "user stacks need a temporary capture";
	if (config->id.name[0] && delays)
		return "injecting delay needs a temporary capture";
	if (delays)
		why = lm_refuse_delays(request->skb);
	if (!why && user_stacks)
		why = lm_refuse_user_stacks(request->skb);
	/* A filter on a guessed address would tell whether the guess was right. */
	if (!why && (delays || request->attrs[LOCKMON_A_RANGES]) &&
	    !lm_may_see_addresses(request->skb))
		why = "using kernel addresses needs CAP_SYSLOG, kptr_restrict below 2, and no lockdown";
	return why;
}

int lm_request_config(const struct lm_request *request, struct lm_capture_config *config)
{
	const char *why;
	int err;

	memset(config, 0, sizeof(*config));
	err = lm_request_id(request, &config->id) ?: parse_shape(request, config);
	if (err)
		return err;
	config->threshold = get_u64(request, LOCKMON_A_THRESHOLD, 0);
	if (config->threshold &&
	    (config->threshold < LOCKMON_MIN_STALL_NS || config->threshold > LOCKMON_MAX_STALL_NS))
		return invalid(request, "a stall's threshold must be from 1 ms to 1 hour");
	why = forbid(request, config);
	if (why)
		return lm_refuse(request->extack, -EPERM, why);
	config->filter = lm_filter_alloc();
	if (!config->filter)
		return lm_refuse(request->extack, -ENOMEM, "out of memory");
	err = parse_filter(request, config);
	if (err) {
		lm_filter_free(config->filter);
		kfree(config->delays);
	}
	return err;
}
