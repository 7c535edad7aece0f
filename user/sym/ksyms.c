// SPDX-License-Identifier: GPL-2.0
#include "sym/ksyms.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "util/error.h"

/* Modules' per-CPU objects lie in this much room after the kernel's own. */
#define PERCPU_MODULE_ROOM	8192
/* The size given to the last symbol, which has no next one to end it. */
#define LAST_SYMBOL_SIZE	(UINT64_C(1) << 20)
#define LINE_SIZE		1024
#define BLANKS			" \t\r\n"
#define BYTE_ORDER_MARK		"\xef\xbb\xbf"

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

static void table_release(struct ksym_table *table)
{
	free(table->items);
	free(table->names);
	*table = (struct ksym_table){};
}

static int compare_symbols(const void *left, const void *right, void *names)
{
	const struct ksym *a = left, *b = right;
	size_t a_marks, b_marks;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	/* The last at an address names it: an object, rather than a __section_start. */
	a_marks = strspn((const char *)names + a->name, "_");
	b_marks = strspn((const char *)names + b->name, "_");
	if (a_marks != b_marks)
		return a_marks > b_marks ? -1 : 1;
	return a->name < b->name ? 1 : -1;
}

static void table_finish(struct ksym_table *table)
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

/* Takes "ADDRESS TYPE NAME [MODULE]", or a blank line. */
static bool add_line(struct ksym_table *table, char *line)
{
	char *rest, *address = strtok_r(line, BLANKS, &rest);
	const char *type = strtok_r(NULL, BLANKS, &rest);
	const char *name = strtok_r(NULL, BLANKS, &rest);
	struct ksym symbol = { .in_module = strtok_r(NULL, BLANKS, &rest) };

	if (!name || type[1])
		return !address;
	symbol.address = strtoull(address, &rest, 16);
	ksym_table_add(table, symbol, name);
	return !*rest;
}

static int read_file(struct ksym_table *table, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[LINE_SIZE];
	int result = 0;

	if (!file)
		return fail("%s: %m", path);
	for (size_t number = 1; !result && fgets(line, sizeof(line), file); number++) {
		bool marked = !strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));

		if (!*line || !add_line(table, line + (marked ? strlen(BYTE_ORDER_MARK) : 0)))
			result = fail("%s: line %zu is not 'ADDRESS TYPE NAME'", path, number);
	}
	if (ferror(file))
		result = fail("%s: %m", path);
	fclose(file);
	return result;
}

/*
 * Most lines are of code, and not worth parsing. Symbols that start from 0 come
 * before it. Past its end, some kernels give their own data the type of code.
 */
static void read_running(struct ksym_table *table, const char *path, bool whole)
{
	FILE *file = fopen(path, "re");
	bool leading = true, past_code = false;
	char line[LINE_SIZE];

	if (!file)
		return;
	while ((whole || leading) && fgets(line, sizeof(line), file)) {
		const char *space = strchr(line, ' ');
		bool code = space && space[1] && strchr("tTwW", space[1]);

		leading = leading && !code;
		if (!code || (past_code && !strchr(space, '[')))
			add_line(table, line);
		if (leading)
			table->leading = table->names_size;
		past_code = past_code || (code && !strcmp(space + 2, " _etext\n"));
	}
	fclose(file);
}

static bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

/* Moves a file's data symbols to where the kernel is now. Its modules' are stale. */
static int adopt_file(struct ksym_table *table, const char *path, uint64_t anchor)
{
	uint64_t shift = anchor ? anchor - table->anchor : 0;
	size_t kept = 0;

	if (!is_kernel_address(table->anchor))
		return fail("%s does not hold a kernel's symbols with their addresses", path);
	/* A kernel is only ever moved by whole pages. */
	if (shift % 4096)
		return fail("%s is not from the running kernel", path);
	for (size_t i = 0; i < table->count; i++) {
		struct ksym symbol = table->items[i];

		if (symbol.in_module ||
		    (symbol.address >= table->code.start && symbol.address < table->code.end))
			continue;
		if (is_kernel_address(symbol.address))
			symbol.address += shift;
		table->items[kept++] = symbol;
	}
	table->count = kept;
	if (is_kernel_address(table->percpu_end)) {
		table->percpu_start += shift;
		table->percpu_end += shift;
	}
	table_finish(table);
	return 0;
}

int ksyms_use_vmlinux(struct ksyms *ksyms, const char *path, uint64_t anchor)
{
	table_release(&ksyms->file);
	return vmlinux_read(&ksyms->file, path) ?: adopt_file(&ksyms->file, path, anchor);
}

int ksyms_use_kallsyms(struct ksyms *ksyms, const char *path, uint64_t anchor)
{
	table_release(&ksyms->file);
	return read_file(&ksyms->file, path) ?: adopt_file(&ksyms->file, path, anchor);
}

void ksyms_release(struct ksyms *ksyms)
{
	table_release(&ksyms->file);
	table_release(&ksyms->running);
	ksyms->extent = KSYMS_UNREAD;
}

/* Where it cannot be read, the table is empty and every name unknown. */
static const struct ksym_table *running(struct ksyms *ksyms, bool whole)
{
	if (ksyms->extent == KSYMS_WHOLE || (ksyms->extent == KSYMS_PERCPU && !whole))
		return &ksyms->running;
	table_release(&ksyms->running);
	read_running(&ksyms->running, ksyms->running_path ?: "/proc/kallsyms", whole);
	table_finish(&ksyms->running);
	ksyms->extent = whole ? KSYMS_WHOLE : KSYMS_PERCPU;
	return &ksyms->running;
}

static bool is_percpu(const struct ksym_table *table, const struct ksym *symbol)
{
	if (!symbol->address)
		return symbol->name < table->leading;
	return table->percpu_end && symbol->address >= table->percpu_start &&
	       symbol->address < table->percpu_end + (symbol->in_module ? PERCPU_MODULE_ROOM : 0);
}

static const struct ksym *symbol_at(const struct ksym_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;
	const struct ksym *symbol;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &table->items[low - 1];
	return address - symbol->address < symbol->size ? symbol : NULL;
}

static const char *lock_name(const struct ksym_table *table, const struct ksym *symbol,
			     uint64_t address)
{
	const char *name = table->names + symbol->name;
	uint64_t offset = address - symbol->address;
	char text[LINE_SIZE];

	if (!offset && !strcmp(name, "runqueues"))
		return intern("rq_lock");
	if (!offset || symbol->size > LOCKMON_TABLE_OBJECT)
		return intern(name);
	snprintf(text, sizeof(text), "%s+0x%" PRIx64, name, offset);
	return intern(text);
}

const char *ksyms_name_percpu(struct ksyms *ksyms, uint64_t address)
{
	/* Only symbols that start from 0 are at the head of the list. */
	const struct ksym_table *table = ksyms->file.count ? &ksyms->file :
					 running(ksyms, is_kernel_address(address));
	const struct ksym *symbol;

	if (!table->percpu_end || address >= table->percpu_end + PERCPU_MODULE_ROOM)
		return NULL;
	if (address >= table->percpu_end)
		table = running(ksyms, true);
	symbol = symbol_at(table, address);
	return symbol && is_percpu(table, symbol) ? lock_name(table, symbol, address) : NULL;
}

static const char *static_name(const struct ksym_table *table, uint64_t address)
{
	const struct ksym *symbol = is_kernel_address(address) ? symbol_at(table, address) : NULL;

	/* What lies past the kernel's last symbol belongs to a module. */
	if (!symbol || (symbol == &table->items[table->count - 1] && address != symbol->address))
		return NULL;
	return lock_name(table, symbol, address);
}

const char *ksyms_name_static(const struct ksyms *ksyms, uint64_t address)
{
	return static_name(&ksyms->file, address);
}

const char *ksyms_name_running(struct ksyms *ksyms, uint64_t address)
{
	return is_kernel_address(address) ? static_name(running(ksyms, true), address) : NULL;
}

static size_t table_find(const struct ksym_table *table, const char *name,
			 struct ksym_match **matches)
{
	size_t length = strlen(name), count = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct ksym *symbol = &table->items[i];
		const char *other = table->names + symbol->name;

		if (strncmp(other, name, length) || (other[length] && other[length] != '.'))
			continue;
		*matches = grow(*matches, count, sizeof(**matches));
		(*matches)[count++] = (struct ksym_match){
			.address = symbol->address,
			.size = symbol->size,
			.percpu = is_percpu(table, symbol),
		};
	}
	return count;
}

size_t ksyms_find(struct ksyms *ksyms, const char *name, struct ksym_match **matches)
{
	*matches = NULL;
	return table_find(&ksyms->file, name, matches) ?:
	       table_find(running(ksyms, true), name, matches);
}
