// SPDX-License-Identifier: GPL-2.0
#include "naming/member_list.tried.h"
#include "naming/members.h"

/* One way in which a wait for a lock is reported: at this offset in it, with these types. */
struct lock_part {
	u16 offset;
	u16 types;
	bool inner;
};

#define MAX_PARTS	3
/* Some parts exist only under PREEMPT_RT. A part with no types ends its list. */
#define RT_ONLY(types)	LM_IF_RT(types, 0)
#define RT_MUTEX_PART	{ LM_RWBASE_INNER, RT_ONLY(LM_TYPE(RT_MUTEX)) }

static const struct lock_part parts[][MAX_PARTS] = {
	[RAW_SPINLOCK] = { { 0, LM_TYPE(SPINLOCK) } },
	[SPINLOCK] = { { 0, LM_TYPES_OF_SPINLOCK }, { 0, RT_ONLY(LM_TYPE(SPINLOCK)), true } },
	[MUTEX] = { { 0, LM_TYPES_OF_MUTEX }, { LM_MUTEX_INNER, LM_TYPE(SPINLOCK), true } },
	[RWLOCK] = { { 0, LM_TYPES_OF_RWLOCK },
		     { LM_RWBASE_INNER, RT_ONLY(LM_TYPE(SPINLOCK)), true }, RT_MUTEX_PART },
	[RWSEM] = { { 0, LM_TYPES_OF_RWSEM }, { LM_RWSEM_INNER, LM_TYPE(SPINLOCK), true },
		    RT_MUTEX_PART },
	[PERCPU_RWSEM] = { { 0, LM_PCPU_TYPES }, { LM_PCPU_INNER, LM_TYPE(SPINLOCK), true } },
};

static struct lm_candidate candidates[ARRAY_SIZE(members) * MAX_PARTS];

static void add_inode_candidate(const struct lm_candidate *candidate)
{
	unsigned long types = candidate->types;
	unsigned int type, i;

	for_each_set_bit(type, &types, LM_PROBE_TYPES) {
		/* The last entry stays empty, to mark the end of the list. */
		for (i = 0; i < ARRAY_SIZE(lm_inode_candidates[type]) - 1; i++) {
			if (!lm_inode_candidates[type][i].types) {
				lm_inode_candidates[type][i] = *candidate;
				break;
			}
		}
	}
}

void lm_members_init(void)
{
	struct lm_candidate *candidate = candidates;
	unsigned int i, j, list;

	BUILD_BUG_ON(ARRAY_SIZE(members) * 2 > LM_MAX_CLASSES);
	for (i = 0; i < ARRAY_SIZE(members); i++) {
		const struct lock_part *part = parts[members[i].family];

		if (!members[i].name)
			continue;
		for (j = 0; j < MAX_PARTS && part[j].types; j++, candidate++) {
			candidate->object_type = members[i].object_type;
			candidate->offset = members[i].offset + part[j].offset;
			candidate->types = part[j].types;
			candidate->class = 2 * i + part[j].inner;
			if (candidate->object_type->has_inode) {
				candidate->offset -= candidate->object_type->inode_offset;
				add_inode_candidate(candidate);
				continue;
			}
			list = lm_candidate_list(candidate->offset,
						 candidate->types == LM_TYPE(SPINLOCK));
			candidate->next = lm_candidates[list];
			lm_candidates[list] = candidate;
		}
	}
}

void lm_members_forget_caches(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(members); i++)
		if (members[i].name)
			WRITE_ONCE(members[i].object_type->cache, NULL);
}

bool lm_class_name(unsigned int class, char name[LM_CLASS_NAME_LEN])
{
	const struct lock_part *part;
	bool inner = class % 2;
	unsigned int i;

	if (class / 2 >= ARRAY_SIZE(members) || !members[class / 2].name)
		return false;
	snprintf(name, LM_CLASS_NAME_LEN, "%s%s", members[class / 2].name,
		 inner ? LM_INNER_SUFFIX : "");
	part = parts[members[class / 2].family];
	for (i = 0; i < MAX_PARTS; i++)
		if (part[i].types && part[i].inner == inner)
			return true;
	return false;
}
