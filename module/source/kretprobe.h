/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kretprobes on the slow paths of sleeping locks, for kernels without contention
 * tracepoints. Process context; attach.c serialises. Built only with LM_HAVE_KPROBES.
 */
#ifndef LM_SOURCE_KRETPROBE_H
#define LM_SOURCE_KRETPROBE_H

#include "source/source.h"

/* Returns the source with this index, or NULL after the last. */
struct lm_source *lm_kretprobe_source(unsigned int index);
/* Returns the memory that they need when all of them are attached. */
size_t lm_kretprobes_size(void);

#endif /* LM_SOURCE_KRETPROBE_H */
