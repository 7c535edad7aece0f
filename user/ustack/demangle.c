// SPDX-License-Identifier: GPL-2.0
#include "ustack/demangle.h"

#ifdef HAVE_LIBIBERTY

#include <setjmp.h>
#include <stdio.h>
#if __has_include("libiberty/demangle.h")
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

struct name_buffer {
	char *next;
	size_t room;
	jmp_buf full;
};

/* A short symbol can expand to terabytes, so abort the demangler once the buffer is full. */
static void append(const char *piece, size_t size, void *argument)
{
	struct name_buffer *buffer = argument;

	snprintf(buffer->next, buffer->room, "%.*s", (int)size, piece);
	if (size >= buffer->room)
		longjmp(buffer->full, 1);
	buffer->next += size;
	buffer->room -= size;
}

/* Uses the callback interface, as the other links in an xcalloc() that clashes with ours. */
bool demangle_symbol(const char *symbol, char *text, size_t size)
{
	struct name_buffer rust = { .next = text, .room = size }, cplus = rust;

	if (setjmp(rust.full))
		return true;
	if (setjmp(cplus.full))
		return true;
#ifdef HAVE_RUST_DEMANGLER
	/* Try Rust first, because its older symbols are also valid C++ symbols. */
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, &rust))
		return true;
#endif
	return cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, append, &cplus);
}

#else

bool demangle_symbol(const char *symbol, char *text, size_t size)
{
	return false;
}

#endif
