// SPDX-License-Identifier: GPL-2.0
#include "kernel/attrs.h"

#include <string.h>

#include "util/util.h"

static void parse(struct attrs *attrs, const char *at, size_t left)
{
	*attrs = (struct attrs){};
	while (left) {
		const struct nlattr *attr = (const struct nlattr *)at;
		unsigned int type;
		size_t step;

		if (!mnl_attr_ok(attr, (int)left)) {
			attrs->bad = true;
			return;
		}
		type = mnl_attr_get_type(attr);
		if (type < ATTRS_MAX)
			attrs->of[type] = attr;
		attrs->highest = MAX(attrs->highest, type);
		step = MNL_ALIGN((size_t)attr->nla_len);
		if (step >= left)
			return;
		at += step;
		left -= step;
	}
}

void attrs_of_message(struct attrs *attrs, const struct nlmsghdr *message, size_t skip)
{
	size_t size = mnl_nlmsg_get_payload_len(message);

	skip = MNL_ALIGN(skip);
	if (size < skip)
		*attrs = (struct attrs){ .bad = true };
	else
		parse(attrs, mnl_nlmsg_get_payload_offset(message, skip), size - skip);
}

void attrs_of_nest(struct attrs *attrs, const struct nlattr *nest)
{
	parse(attrs, mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest));
}

bool attrs_copy(struct attrs *attrs, unsigned int type, void *value, size_t size)
{
	const struct nlattr *attr = attrs->of[type];

	if (!attr)
		return false;
	if (attr->nla_len != NLA_HDRLEN + size) {
		attrs->bad = true;
		return false;
	}
	memcpy(value, attr + 1, size);
	return true;
}

const char *attrs_string(struct attrs *attrs, unsigned int type)
{
	const struct nlattr *attr = attrs->of[type];

	if (!attr)
		return NULL;
	if (mnl_attr_validate(attr, MNL_TYPE_NUL_STRING) < 0) {
		attrs->bad = true;
		return NULL;
	}
	return mnl_attr_get_str(attr);
}

const unsigned char *attrs_array(struct attrs *attrs, unsigned int type, size_t item_size,
				 size_t *count)
{
	const struct nlattr *attr = attrs->of[type];

	*count = 0;
	if (!attr)
		return NULL;
	if (mnl_attr_get_payload_len(attr) % item_size) {
		attrs->bad = true;
		return NULL;
	}
	*count = mnl_attr_get_payload_len(attr) / item_size;
	return mnl_attr_get_payload(attr);
}

uint32_t attrs_u32(struct attrs *attrs, unsigned int type)
{
	uint32_t value = 0;

	attrs_get(attrs, type, &value);
	return value;
}

uint64_t attrs_u64(struct attrs *attrs, unsigned int type)
{
	uint64_t value = 0;

	attrs_get(attrs, type, &value);
	return value;
}

void attrs_report(struct skipped *skipped, const struct attrs *attrs, unsigned int count,
		  const char *what)
{
	if (attrs->highest >= count)
		skipped_add(skipped, "%s %u", what, attrs->highest);
}
