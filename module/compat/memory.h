/* SPDX-License-Identifier: GPL-2.0 */
/* What kind of kernel memory an address is in, and how to read it safely. Any context; no locks. */
#ifndef LM_COMPAT_MEMORY_H
#define LM_COMPAT_MEMORY_H

#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"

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

/* Returns the word at a kernel address, or 0 if it cannot be read. */
static inline unsigned long lm_peek_word(unsigned long address)
{
	unsigned long word;

	return copy_from_kernel_nofault(&word, (const void *)address, sizeof(word)) ? 0 : word;
}

/*
 * Whether it is harmless to read at @address, which may be any number. A read that cannot
 * fault is not enough: a device's registers, or memory that a confidential guest has not
 * accepted, must not be touched at all. So this allows only the kernel's and modules' own
 * variables, and allocated memory.
 */
static inline bool lm_is_safe_to_read(unsigned long address)
{
	struct page *page;

	if (lm_is_linear(address)) {
		if (!virt_addr_valid((void *)address))
			return false;
		page = virt_to_page((void *)address);
		/* A page that a balloon has taken, or that has a memory error, looks allocated. */
		if (PageOffline(page) || PageHWPoison(page) || PageHWPoison(compound_head(page)))
			return false;
		page = compound_head(page);
		return PageSlab(page) || (!PageReserved(page) && page_ref_count(page));
	}
#if defined(CONFIG_X86_64)
	return address >= __START_KERNEL_map && address < MODULES_END;
#elif defined(CONFIG_ARM64) && defined(LM_HAVE_HUGE_VMALLOC)
	/*
	 * The kernel and its modules share their range of addresses with devices. On older
	 * kernels, vmalloc_to_page() warns about the large pages that map the kernel itself.
	 */
	page = is_vmalloc_addr((void *)address) ? vmalloc_to_page((void *)address) : NULL;
	return page && virt_addr_valid(page_address(page));
#else
	return false;
#endif
}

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
