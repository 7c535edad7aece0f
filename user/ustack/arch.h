/* SPDX-License-Identifier: GPL-2.0 */
/* Register numbers in a sample, which are DWARF's. Only x86-64 and arm64 are supported. */
#ifndef LOCKMON_USTACK_ARCH_H
#define LOCKMON_USTACK_ARCH_H

#ifndef __aarch64__
#define ARCH_SP			7
#define ARCH_PC			16
#define ARCH_SYSCALL_SIZE	2
#define ARCH_CODE_MASK		(~0ULL)
#else
#define ARCH_SP			31
#define ARCH_PC			32
#define ARCH_SYSCALL_SIZE	4
/* Pointer authentication puts its signature in the upper bits of a return address. */
#define ARCH_CODE_MASK		((1ULL << 48) - 1)
#endif

/* The register that holds a system call's return value. */
#define ARCH_RESULT		0

#endif
