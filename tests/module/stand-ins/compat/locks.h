/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which needs the layout of the kernel's locks. */
#ifndef LM_COMPAT_LOCKS_H
#define LM_COMPAT_LOCKS_H

#define LM_MUTEX_INNER	8
#define LM_RWSEM_INNER	8
#define LM_RWBASE_INNER	0
#define LM_PCPU_INNER	8

#endif /* LM_COMPAT_LOCKS_H */
