/* SPDX-License-Identifier: GPL-2.0 */
/* How each architecture saves the registers of interrupted code. Any context; no locks. */
#ifndef LM_COMPAT_REGS_H
#define LM_COMPAT_REGS_H

#include <linux/ptrace.h>

#include "compat/memory.h"
#include "compat/stack.h"

/* Newer x86 kernels have C functions with some of these names, which are called by the entries. */
#ifdef LM_HAVE_ASSEMBLY_ENTRIES
#define LM_OLD_INTERRUPT_ENTRIES \
	"common_interrupt", "apic_timer_interrupt", "call_function_interrupt", \
	"call_function_single_interrupt", "reschedule_interrupt", "irq_work_interrupt", \
	"hyperv_callback_vector", "xen_hvm_callback_vector",
#else
#define LM_OLD_INTERRUPT_ENTRIES
#endif

/* Returns @regs' general registers as an array of *@count. Other architectures have none. */
static inline const unsigned long *lm_general_registers(const struct pt_regs *regs,
							unsigned int *count)
{
#if defined(CONFIG_X86_64)
	*count = offsetof(struct pt_regs, orig_ax) / sizeof(long);
#elif defined(CONFIG_ARM64)
	*count = ARRAY_SIZE(regs->regs);
#else
	*count = 0;
#endif
	return (const unsigned long *)regs;
}

/*
 * If an interrupt of kernel code arrived in a function that has no stack frame, this is
 * that function's return address. Otherwise it means nothing.
 */
static inline unsigned long lm_leaf_return_address(struct pt_regs *regs)
{
#if defined(CONFIG_X86_64)
	return lm_peek_word(regs->sp);
#elif defined(CONFIG_ARM64)
	return lm_return_address(procedure_link_pointer(regs));
#else
	return 0;
#endif
}

#endif /* LM_COMPAT_REGS_H */
