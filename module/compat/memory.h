/* SPDX-License-Identifier: GPL-2.0 */
/* What kind of kernel memory an address is in, and how to read it safely. Any context; no locks. */
#ifndef LM_COMPAT_MEMORY_H
#define LM_COMPAT_MEMORY_H

#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"

#ifdef CONFIG_ARCH_HAS_CC_PLATFORM
#include <linux/cc_platform.h>
#endif

#ifdef CONFIG_KFENCE
#include <linux/kfence.h>
#else
static inline bool is_kfence_address(const void *address)
{
	return false;
}
#endif

/* Whether @address is in the kernel's linear map of memory. */
static inline bool lm_is_linear(unsigned long address)
{
	return address >= PAGE_OFFSET && address < (unsigned long)high_memory;
}

/* Whether @address may be in the kernel's image or in a module, which must be within reach of it. */
static inline bool lm_is_near_kernel(unsigned long address)
{
#if defined(CONFIG_X86_64)
	return address >= __START_KERNEL_map;
#elif defined(CONFIG_ARM64)
	return address - ((unsigned long)&init_task - SZ_2G) < 2UL * SZ_2G;
#else
	return true;
#endif
}

/* Returns the word at a kernel address, or 0 if it cannot be read. */
static inline unsigned long lm_peek_word(unsigned long address)
{
	unsigned long word;

	return copy_from_kernel_nofault(&word, (const void *)address, sizeof(word)) ? 0 : word;
}

static inline bool lm_page_is_allocated(struct page *page)
{
	/* A page that a balloon has taken, or that has a memory error, looks allocated. */
	if (PageOffline(page) || PageHWPoison(page) || PageHWPoison(compound_head(page)))
		return false;
	page = compound_head(page);
	if (PageSlab(page) || PageReserved(page))
		return PageSlab(page);
	/* A stack that is not from vmalloc is a block of pages, of which only the first is counted. */
	return page_ref_count(page) ||
	       (!IS_ENABLED(CONFIG_VMAP_STACK) &&
		page_ref_count(page - page_to_pfn(page) % (THREAD_SIZE / PAGE_SIZE)));
}

/* Whether the linear map has an allocated page at @address. */
static inline bool lm_is_allocated(unsigned long address)
{
	struct page *page;

	if (!lm_is_linear(address) || !virt_addr_valid((void *)address))
		return false;
	/* Memory that has been added, but is not online, has rubbish in its struct pages. */
	page = pfn_to_online_page(PHYS_PFN(__pa(address)));
	return page && lm_page_is_allocated(page);
}

/*
 * Whether it is harmless to read at @address, which may be any number. A read that cannot
 * fault is not enough: a device's registers, or memory that a confidential guest has not
 * accepted, must not be touched at all. So this allows only the kernel's and modules' own
 * variables, and allocated memory, which includes tasks' stacks. Keep interrupts off until
 * after the read, so that the address cannot be given to a device meanwhile.
 */
#if defined(CONFIG_X86_64)
static inline bool lm_is_safe_to_read(unsigned long address)
{
	unsigned int level;
	unsigned long pfn;
	pte_t *entry, pte;

	if (address >= __START_KERNEL_map)
		return address < MODULES_END;
	if (address < VMALLOC_START || address >= VMALLOC_END)
		return lm_is_allocated(address);
	/* vmalloc_to_page() would warn if this were a device's large page. */
	entry = lookup_address(address, &level);
	if (!entry || level > PG_LEVEL_2M)
		return false;
	pte = READ_ONCE(*entry);
	pfn = pte_pfn(pte);
	if (level == PG_LEVEL_2M)
		pfn = ALIGN_DOWN(pfn, PTRS_PER_PTE) + pte_index(address);
	return pte_flags(pte) & _PAGE_PRESENT && lm_is_allocated((unsigned long)pfn_to_kaddr(pfn));
}
#elif defined(CONFIG_ARM64) && defined(LM_HAVE_HUGE_VMALLOC)
/*
 * The kernel and its modules share their range of addresses with devices. On older
 * kernels, vmalloc_to_page() warns about the large pages that map the kernel itself.
 */
static inline bool lm_is_safe_to_read(unsigned long address)
{
	struct page *page;

	if (!is_vmalloc_addr((void *)address))
		return lm_is_allocated(address);
	page = vmalloc_to_page((void *)address);
	return page && virt_addr_valid(page_address(page));
}
#else
static inline bool lm_is_safe_to_read(unsigned long address)
{
	return lm_is_allocated(address);
}
#endif

/* Copies @size bytes, at most a page, from @address, which may be any number. */
static inline bool lm_copy_guess(void *to, unsigned long address, size_t size)
{
	unsigned long last = address + size - 1;

	return IS_ALIGNED(address, min(size, sizeof(long))) && lm_is_safe_to_read(address) &&
	       (!((address ^ last) & PAGE_MASK) || lm_is_safe_to_read(last)) &&
	       !copy_from_kernel_nofault(to, (const void *)address, size);
}

/*
 * A quicker test than lm_is_safe_to_read(), for what can only be a slab object. The linear map has
 * no device registers, but a confidential guest's has memory that has not been accepted.
 */
static inline bool lm_may_be_object(unsigned long address)
{
#ifdef CONFIG_ARCH_HAS_CC_PLATFORM
	if (unlikely(cc_platform_has(CC_ATTR_GUEST_MEM_ENCRYPT)))
		return lm_is_allocated(address);
#endif
	return lm_is_linear(address);
}

/* Whether lm_is_safe_to_read() accepts static locks and tasks' stacks. */
#define LM_CAN_SEARCH_STACKS \
	(IS_ENABLED(CONFIG_X86_64) || (IS_ENABLED(CONFIG_ARM64) && __is_defined(LM_HAVE_HUGE_VMALLOC)))

/* Finds which byte of a struct page @address is. Fails if it is not in one, or if unsure. */
static inline bool lm_offset_in_struct_page(unsigned long address, size_t *offset)
{
#ifdef CONFIG_SPARSEMEM_VMEMMAP
	unsigned long first = (unsigned long)virt_to_page((void *)PAGE_OFFSET);
	unsigned long pages = ((unsigned long)high_memory - PAGE_OFFSET) / PAGE_SIZE;

	*offset = (address - first) % sizeof(struct page);
	/* An arm64 CPU with fewer address bits than its kernel gives part of this to vmalloc. */
	return address - first < pages * sizeof(struct page) &&
	       !is_vmalloc_addr((const void *)address);
#else
	return false;
#endif
}

#endif /* LM_COMPAT_MEMORY_H */
