/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which needs the kernel's registers. */
#define LM_OLD_INTERRUPT_ENTRIES
