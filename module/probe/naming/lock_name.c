// SPDX-License-Identifier: GPL-2.0
#include "probe/naming/area.h"
#include "probe/naming/lock_name.h"

/* A page table's lock is the only one that lives in a struct page. */
static bool is_page_table_lock(unsigned long lock)
{
	size_t expected = lm_ptdesc_lock_offset() ?: lm_page_lock_offset(), offset;

	return expected && lm_offset_in_struct_page(lock, &offset) && offset == expected;
}

static struct lm_lock_name in_slab(struct lm_slab_object object, enum lm_lock_kind kind, u16 offset)
{
	return (struct lm_lock_name){ (unsigned long)object.cache, offset, kind };
}

/*
 * A large host has thousands of locks with one name, such as futex buckets and run queues. They
 * must share a key, or they would fill the tables.
 */
static noinline struct lm_lock_name outside_slabs(unsigned long lock)
{
	const struct lm_area *area = lm_area_of(lock);

	if (!area)
		return (struct lm_lock_name){ .kind = LM_LOCK_ALLOCATED, .offset = lock % SMP_CACHE_BYTES };
	if (area->place == LOCKMON_PLACE_CPU)
		lock += lm_areas.first_cpu - area->start;
	return (struct lm_lock_name){ .kind = LM_LOCK_ADDRESS, .value = lock };
}

struct lm_lock_name lm_lock_name_by_memory(unsigned long lock, enum lockmon_type type)
{
	struct lm_slab_object object;
	int class;

	if (!lm_is_linear(lock)) {
		if (lm_is_near_kernel(lock))
			return (struct lm_lock_name){ .kind = LM_LOCK_ADDRESS, .value = lock };
		if (is_page_table_lock(lock))
			return lm_lock_class(LM_CLASS_PAGE_TABLE);
	} else if (lm_slab_object_find(&object, lock)) {
		class = lm_member_class(object, lock, type);
		if (class >= 0)
			return in_slab(object, LM_LOCK_CLASS, class);
		if (lock - object.start <= U16_MAX)
			return in_slab(object, LM_LOCK_SLAB, lock - object.start);
	}
	return outside_slabs(lock);
}

u32 lm_mmap_lock_process(unsigned long lock)
{
	const struct task_struct *owner = lm_mmap_lock_owner(lock);
	pid_t id;

	return owner && !copy_from_kernel_nofault(&id, &owner->tgid, sizeof(id)) ? id : 0;
}
