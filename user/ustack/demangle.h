/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKMON_USTACK_DEMANGLE_H
#define LOCKMON_USTACK_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Writes the demangled form of a C++ or Rust @symbol to @text, without parameters
 * and truncated to @size. Returns false for any other symbol, and always in a
 * build without libiberty.
 */
bool demangle_symbol(const char *symbol, char *text, size_t size);

#endif
