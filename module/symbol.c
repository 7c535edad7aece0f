// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "symbol.h"

bool lm_symbol_find(struct lm_symbol *symbol, unsigned long address)
{
	char *plus, *bracket;

	/* This gives "name+0x10/0x80 [module]", or else the address, which must not get out. */
	sprint_symbol(symbol->name, address);
	plus = strchr(symbol->name, '+');
	if (!plus || sscanf(plus, "+%x/", &symbol->offset) != 1) {
		symbol->name[0] = '\0';
		symbol->module = "";
		symbol->offset = 0;
		return false;
	}
	*plus = '\0';
	bracket = strchr(plus + 1, '[');
	if (bracket)
		*strchrnul(bracket, ']') = '\0';
	symbol->module = bracket ? bracket + 1 : "";
	return true;
}

void lm_symbol_find_caller(struct lm_symbol *symbol, unsigned long address)
{
	if (lm_symbol_find(symbol, address - 1))
		symbol->offset++;
}

bool lm_symbol_is(const char *name, const char *function)
{
	size_t length = str_has_prefix(name, function);

	return length && (!name[length] || name[length] == '.');
}
