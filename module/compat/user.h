/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the current task's user registers and memory. Safe in probe context; no locks. */
#ifndef LM_COMPAT_USER_H
#define LM_COMPAT_USER_H

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#define LM_CAN_COPY_USER_STACKS (IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM64))

/* Copies the registers in DWARF order. Returns false for a task that is not 64-bit. */
static inline bool lm_copy_user_registers(u64 *to, struct pt_regs *regs)
{
#if defined(CONFIG_X86_64)
	const u64 values[] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13, regs->r14,
		regs->r15, regs->ip,
	};

	memcpy(to, values, sizeof(values));
	return user_64bit_mode(regs);
#elif defined(CONFIG_ARM64)
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[31] = regs->sp;
	to[32] = regs->pc;
	return !compat_user_mode(regs);
#else
	return false;
#endif
}

/* Copies bytes that lie in one user page. If the page is absent it fails, and never sleeps. */
static inline bool lm_copy_user_page(u8 *to, const u8 __user *from, size_t size)
{
#ifdef CONFIG_X86
	/* Older copy_from_user_nofault() does not check whose page tables are loaded. */
	return !copy_from_user_nmi(to, from, size);
#else
	return !copy_from_user_nofault(to, from, size);
#endif
}

#endif /* LM_COMPAT_USER_H */
