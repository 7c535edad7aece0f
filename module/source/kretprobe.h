/* SPDX-License-Identifier: GPL-2.0 */
/* Events from kretprobes on the slow paths of sleeping locks. */
#ifndef LM_SOURCE_KRETPROBE_H
#define LM_SOURCE_KRETPROBE_H

#include "source/source.h"

/* The sources in turn, then NULL. */
struct lm_source *lm_kretprobe_source(unsigned int index);
/* The memory that they take when all are attached. */
size_t lm_kretprobes_size(void);

#endif /* LM_SOURCE_KRETPROBE_H */
