// SPDX-License-Identifier: GPL-2.0
/* libiberty's calls that allocate would bring in an xcalloc() that clashes with ours. */
#include <setjmp.h>
#include <stdio.h>
#if __has_include("libiberty/demangle.h")
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "ustack/demangle.h"

struct output {
	char *next;
	size_t room;
	jmp_buf full;
};

/* A short symbol can stand for terabytes, so stop rather than discard. */
static void append(const char *piece, size_t size, void *argument)
{
	struct output *output = argument;

	snprintf(output->next, output->room, "%.*s", (int)size, piece);
	if (size >= output->room)
		longjmp(output->full, 1);
	output->next += size;
	output->room -= size;
}

bool demangle(const char *symbol, char *text, size_t size)
{
	struct output rust = { .next = text, .room = size }, cplus = rust;

	if (setjmp(rust.full))
		return true;
	if (setjmp(cplus.full))
		return true;
	/* Rust first, since its older symbols are valid C++ too. */
	return rust_demangle_callback(symbol, DMGL_NO_OPTS, append, &rust) ||
	       cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, append, &cplus);
}
