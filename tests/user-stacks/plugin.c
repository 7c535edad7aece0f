// SPDX-License-Identifier: GPL-2.0
/* A library for subject. Builds differ only in NAME, so they load at one address. */

static __attribute__((noipa)) void NAME(void (*callback)(void))
{
	callback();
	__asm__ volatile("");
}

void enter(void (*callback)(void))
{
	NAME(callback);
	__asm__ volatile("");
}
