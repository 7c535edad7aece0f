/* SPDX-License-Identifier: GPL-2.0 */
/* What kind of kernel memory an address is in, and how to read it safely. Any context; no locks. */
#ifndef LM_COMPAT_MEMORY_H
#define LM_COMPAT_MEMORY_H

#include <linux/mm.h>
#include <linux/uaccess.h>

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
