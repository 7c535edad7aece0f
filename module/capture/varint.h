/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs arrays of numbers, most of which are zero or small, into few bytes. A number takes a byte
 * for each seven bits, and a run of zeros takes two. Any context; there is no state.
 */
#ifndef LM_CAPTURE_VARINT_H
#define LM_CAPTURE_VARINT_H

#include <linux/types.h>

/* The most that @size bytes of numbers can take once they are packed. */
#define LM_PACKED_SIZE(size) ((size) / 4 * 5)

/* These two return how many bytes they wrote. */
size_t lm_pack32(u8 *to, const u32 *numbers, size_t count);
size_t lm_pack64(u8 *to, const u64 *numbers, size_t count);

/* The caller has zeroed @numbers. */
void lm_unpack32(u32 *numbers, const u8 *from, size_t size);
void lm_unpack64(u64 *numbers, const u8 *from, size_t size);

#endif /* LM_CAPTURE_VARINT_H */
