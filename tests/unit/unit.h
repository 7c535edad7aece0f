/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka, and the same random numbers on every run. */
#ifndef LOCKMON_TESTS_UNIT_H
#define LOCKMON_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The tool has a function of this name. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...) (print_error(format "\n", ##__VA_ARGS__), _fail(__FILE__, __LINE__))

/* A number below @limit. */
static inline uint32_t pick(size_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)((state >> 32) % limit);
}

#endif
