/* SPDX-License-Identifier: GPL-2.0 */
/* Computes a caller's registers from a frame's, using only the stack bytes in one sample. */
#ifndef LOCKMON_USTACK_CURSOR_H
#define LOCKMON_USTACK_CURSOR_H

#include <stdbool.h>
#include <stddef.h>

#include "ustack/elf_proto.h"

struct unwind_cursor {
	uint64_t regs[LOCKMON_SAMPLE_REGS];
	uint64_t known;		/* a bit for each register whose value is known */
	uint64_t base;		/* the address that @bytes came from */
	const uint8_t *bytes;
	size_t size;
};

void cursor_start(struct unwind_cursor *cursor, const struct lockmon_sample *sample,
		  const uint8_t *bytes, size_t size);

/*
 * Moves @cursor to the caller. Returns false if the caller cannot be computed from the
 * sample. @ops come from an untrusted file, and are checked as they run.
 */
bool cursor_step(struct unwind_cursor *cursor, const struct rule_op *ops, uint32_t count);

#endif
