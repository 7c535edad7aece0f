// SPDX-License-Identifier: GPL-2.0
#include "naming/at_wait.h"

/* A page table's lock is the only one that lives in a struct page. */
static bool is_page_table_lock(unsigned long lock)
{
#if defined(CONFIG_SPARSEMEM_VMEMMAP) && defined(LM_PAGE_PTL)
	unsigned long first = (unsigned long)virt_to_page((void *)PAGE_OFFSET);
	unsigned long pages = ((unsigned long)high_memory - PAGE_OFFSET) / PAGE_SIZE;

	/* An arm64 CPU with fewer address bits than its kernel gives part of that to vmalloc. */
	return lock - first < pages * sizeof(struct page) &&
	       (lock - first) % sizeof(struct page) == LM_PAGE_PTL &&
	       !is_vmalloc_addr((const void *)lock);
#else
	return false;
#endif
}

struct lm_lock_name lm_lock_name_by_memory(unsigned long lock, enum lockmon_type type)
{
	struct lm_object object;
	int class;

	if (!lm_is_linear(lock)) {
		if (is_page_table_lock(lock))
			return lm_lock_class(LM_CLASS_PAGE_TABLE);
	} else if (lm_object_find(&object, lock)) {
		class = lm_member_class(object, lock, type);
		if (class >= 0)
			return lm_lock_class(class);
		if (lock - object.start <= U16_MAX)
			return (struct lm_lock_name){
				.kind = LM_LOCK_SLAB,
				.value = (unsigned long)object.cache,
				.offset = lock - object.start,
			};
	}
	return (struct lm_lock_name){ .kind = LM_LOCK_ADDRESS, .value = lock };
}

u32 lm_mmap_lock_process(unsigned long lock)
{
#ifdef CONFIG_MEMCG
	const struct rw_semaphore *sem = (const struct rw_semaphore *)lock;
	const struct mm_struct *mm = container_of(sem, struct mm_struct, mmap_lock);
	const struct task_struct *owner = rcu_dereference_raw(mm->owner);
	pid_t id;

	if (owner && !copy_from_kernel_nofault(&id, &owner->tgid, sizeof(id)))
		return id;
#endif
	return 0;
}
