/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKMON_USTACK_DEMANGLE_H
#define LOCKMON_USTACK_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Spells out a C++ or Rust @symbol, without parameters, as far as @size allows. */
bool demangle(const char *symbol, char *text, size_t size);

#endif
