/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbolizes an unwound stack. Each code location is looked up once, and its names are
 * cached in it. Only one thread at a time may call these, and it must be the unwinding
 * thread for symbolize_dso().
 */
#ifndef LOCKMON_USTACK_SYMBOLIZE_H
#define LOCKMON_USTACK_SYMBOLIZE_H

#include "ustack/unwind.h"
#include "ustack/ustack.h"

/* Includes inlined frames and the final "[incomplete]". */
#define MAX_FRAMES 255

/* Returns the number of @frames filled. Their strings last until unwinder_clear(). */
size_t symbolize_stack(struct elf_worker *worker, const struct unwound_stack *stack,
		       struct ustack_frame frames[MAX_FRAMES]);
/* Names every location in @dso, before it is closed. Returns whether any had names already. */
bool symbolize_dso(struct elf_worker *worker, const struct dso *dso);

#endif
