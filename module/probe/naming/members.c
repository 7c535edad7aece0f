// SPDX-License-Identifier: GPL-2.0
#include "compat/fields.tried.h"
#include "probe/naming/members.h"

const struct lm_candidate *lm_candidates[LM_CANDIDATE_LISTS];
struct lm_candidate lm_inode_candidates[LM_PROBE_TYPES][LM_INODE_CANDIDATES];

static bool is_of_type(struct lm_slab_object object, struct lm_object_type *type)
{
	const struct kmem_cache *cache = READ_ONCE(type->cache);

	if (lm_cache_size(object.cache) < type->size)
		return false;
	if (!cache && type->cache_name && !strcmp(lm_cache_name(object.cache), type->cache_name)) {
		cache = object.cache;
		WRITE_ONCE(type->cache, cache);
	}
	if (cache && cache != object.cache)
		return false;
	if (cache && (!lm_cache_is_merged(cache) || type->is_bare))
		return true;
	return type->check && type->check(object);
}

static int inode_class(struct lm_slab_object object, unsigned long lock, enum lockmon_type type)
{
	const struct lm_candidate *candidate;
	unsigned int size = lm_cache_size(object.cache);
	struct lm_slab_object inode = object;

	if (size < sizeof(struct inode))
		return -1;
	for (candidate = *(lm_inode_candidates + type); candidate->types; candidate++) {
		inode.start = lock - candidate->offset;
		if (inode.start - object.start <= size - sizeof(struct inode) &&
		    IS_ALIGNED(inode.start, sizeof(long)) && lm_is_inode(inode.start) &&
		    (!candidate->object_type->check || candidate->object_type->check(inode)))
			return candidate->class;
	}
	return -1;
}

int lm_member_class(struct lm_slab_object object, unsigned long lock, enum lockmon_type type)
{
	unsigned int offset = lock - object.start;
	const struct lm_candidate *candidate;

	candidate = lm_candidates[lm_candidate_list(offset, type == LOCKMON_TYPE_SPINLOCK)];
	for (; candidate; candidate = candidate->next)
		if (candidate->offset == offset && lm_types_have(candidate->types, type) &&
		    is_of_type(object, candidate->object_type))
			return candidate->class;
	return inode_class(object, lock, type);
}
