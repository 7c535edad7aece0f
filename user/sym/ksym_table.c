// SPDX-License-Identifier: GPL-2.0
#include "sym/ksym_table.h"

#include <stdlib.h>
#include <string.h>

/* The size given to the last symbol, which has no next symbol to end it. */
#define LAST_SYMBOL_SIZE	(UINT64_C(1) << 20)

void ksym_table_add(struct ksym_table *table, struct ksym symbol, const char *name)
{
	size_t size = strlen(name) + 1;

	/* arm64 marks where code and data begin with "$x" and "$d". */
	if (*name == '$')
		return;
	if (!strcmp(name, "__per_cpu_start")) {
		table->percpu_start = symbol.address;
		return;
	}
	if (!strcmp(name, "__per_cpu_end"))
		table->percpu_end = symbol.address;
	else if (!strcmp(name, "sprint_symbol"))
		table->anchor = symbol.address;
	else if (!strcmp(name, "_stext"))
		table->code.start = symbol.address;
	else if (!strcmp(name, "_etext"))
		table->code.end = symbol.address;

	if (table->names_size + size > table->names_room) {
		table->names_room = 2 * (table->names_size + size);
		table->names = xreallocarray(table->names, table->names_room, 1);
	}
	symbol.name = (uint32_t)table->names_size;
	memcpy(table->names + table->names_size, name, size);
	table->names_size += size;
	table->items = grow(table->items, table->count, sizeof(symbol));
	table->items[table->count++] = symbol;
}

void ksym_table_release(struct ksym_table *table)
{
	free(table->items);
	free(table->names);
	*table = (struct ksym_table){};
}

static int compare_symbols(const void *left, const void *right, void *names)
{
	const struct ksym *a = left, *b = right;
	size_t a_underscores, b_underscores;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	/* Look-ups use the last symbol at an address, so put markers like __bss_start first. */
	a_underscores = strspn((const char *)names + a->name, "_");
	b_underscores = strspn((const char *)names + b->name, "_");
	if (a_underscores != b_underscores)
		return a_underscores > b_underscores ? -1 : 1;
	return a->name < b->name ? 1 : -1;
}

void ksym_table_finish(struct ksym_table *table)
{
	uint64_t size = LAST_SYMBOL_SIZE;

	if (!table->count)
		return;
	qsort_r(table->items, table->count, sizeof(*table->items), compare_symbols, table->names);
	for (size_t i = table->count; i--;) {
		struct ksym *symbol = &table->items[i];

		if (i + 1 < table->count && symbol[1].address != symbol->address)
			size = symbol[1].address - symbol->address;
		if (!symbol->size)
			symbol->size = size;
	}
}
