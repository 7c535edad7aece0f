// SPDX-License-Identifier: GPL-2.0
/*
 * Distinct call paths to one caller: path 47 of 100 goes through
 * fixture_path_7() and then fixture_path_4().
 */
#include "lockfix.h"

struct walk {
	struct attempt *attempt;
	unsigned int path, paths;
	unsigned int trail;
};

static void step(struct walk *walk);

/* The store keeps the compiler from a tail call, and from merging the ten. */
#define DEFINE_PATH(digit)						\
static noinline void fixture_path_##digit(struct walk *walk)		\
{									\
	step(walk);							\
	WRITE_ONCE(walk->trail, digit);					\
}

DEFINE_PATH(0)
DEFINE_PATH(1)
DEFINE_PATH(2)
DEFINE_PATH(3)
DEFINE_PATH(4)
DEFINE_PATH(5)
DEFINE_PATH(6)
DEFINE_PATH(7)
DEFINE_PATH(8)
DEFINE_PATH(9)

static __always_inline void step(struct walk *walk)
{
	static void (*const digits[])(struct walk *) = {
		fixture_path_0, fixture_path_1, fixture_path_2, fixture_path_3, fixture_path_4,
		fixture_path_5, fixture_path_6, fixture_path_7, fixture_path_8, fixture_path_9,
	};
	unsigned int digit = walk->path % 10;

	if (walk->paths == 1) {
		lock_ask(walk->attempt);
		return;
	}
	walk->path /= 10;
	walk->paths = DIV_ROUND_UP(walk->paths, 10);
	digits[digit](walk);
}

void ask_by_path(struct attempt *attempt, unsigned int path, unsigned int paths)
{
	struct walk walk = { .attempt = attempt, .path = path, .paths = paths };

	step(&walk);
}
