/* SPDX-License-Identifier: GPL-2.0 */
/* Steps from a frame to its caller, within the bytes of one sample. */
#ifndef LOCKMON_USTACK_STEP_H
#define LOCKMON_USTACK_STEP_H

#include <stdbool.h>
#include <stddef.h>

#include "ustack/elf_proto.h"

struct cursor {
	uint64_t regs[LOCKMON_SAMPLE_REGS];
	uint64_t known;		/* a bit for each register */
	uint64_t base;		/* the address that @bytes came from */
	const uint8_t *bytes;
	size_t size;
};

void cursor_start(struct cursor *cursor, const struct lockmon_sample *sample,
		  const uint8_t *bytes, size_t size);

/* Returns false if the caller is out of reach. @ops may be anything. */
bool cursor_step(struct cursor *cursor, const struct rule_op *ops, uint32_t count);

#endif
