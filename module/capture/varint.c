// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "capture/varint.h"

/* This bit says that another byte of the same number follows. */
#define MORE 0x80

/* A zero byte begins a run of zeros, and the next has its length. A run at the end is left out. */
static __always_inline u8 *put(u8 *at, u64 number, size_t *zeros)
{
	if (!number) {
		++*zeros;
		return at;
	}

	while (*zeros) {
		*at++ = 0;
		*at = min_t(size_t, *zeros, U8_MAX);
		*zeros -= *at++;
	}
	for (; number >= MORE; number >>= 7)
		*at++ = number | MORE;
	*at++ = number;
	return at;
}

/* Moves *@index past any zeros, and returns the number that belongs there. */
static __always_inline u64 get(const u8 **at, size_t *index)
{
	unsigned int shift = 0;
	u64 number = 0;

	for (; !**at; *at += 2)
		*index += (*at)[1];
	do {
		number |= (u64)(**at & ~MORE) << shift;
		shift += 7;
	} while (*(*at)++ & MORE);
	return number;
}

size_t lm_pack32(u8 *to, const u32 *numbers, size_t count)
{
	size_t zeros = 0;
	u8 *at = to;

	while (count--)
		at = put(at, *numbers++, &zeros);
	return at - to;
}

size_t lm_pack64(u8 *to, const u64 *numbers, size_t count)
{
	size_t zeros = 0;
	u8 *at = to;

	while (count--)
		at = put(at, *numbers++, &zeros);
	return at - to;
}

void lm_unpack32(u32 *numbers, const u8 *from, size_t size)
{
	const u8 *end = from + size;
	size_t index = 0;

	while (from < end) {
		u32 number = get(&from, &index);

		numbers[index++] = number;
	}
}

void lm_unpack64(u64 *numbers, const u8 *from, size_t size)
{
	const u8 *end = from + size;
	size_t index = 0;

	while (from < end) {
		u64 number = get(&from, &index);

		numbers[index++] = number;
	}
}
