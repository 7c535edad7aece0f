/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kretprobes on the slow paths of sleeping locks, which count even the waits that only spin.
 * Process context; attach.c serialises. Built only with LM_HAVE_KPROBES.
 */
#ifndef LM_SOURCE_KRETPROBE_H
#define LM_SOURCE_KRETPROBE_H

#include "source/source.h"

/* Returns the source with this index, or NULL after the last. */
struct lm_source *lm_kretprobe_source(unsigned int index);
/* Returns the memory that they need for the locks of @types. */
size_t lm_kretprobes_size(u32 types);
/* Returns an ordinary kprobe, for the one kind of failed wait that the scheduler never sees. */
struct lm_source *lm_timed_semaphore_source(void);

#endif /* LM_SOURCE_KRETPROBE_H */
