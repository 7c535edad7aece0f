// SPDX-License-Identifier: GPL-2.0
#include "sym/ksyms.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/intern.h"
#include "sym/kallsyms.h"
#include "sym/verify.h"
#include "sym/vmlinux.h"
#include "util/error.h"

/* The kernel reserves this many bytes after its own per-CPU variables for modules' ones. */
#define PERCPU_MODULE_ROOM	8192
/* Lines of /proc/kallsyms are shorter than this, so a lock's name is too. */
#define LOCK_NAME_SIZE		1024

static const char *running_path(const struct ksyms *ksyms)
{
	return ksyms->running_path ?: "/proc/kallsyms";
}

/*
 * Adds the KASLR offset @shift to a file's addresses. Drops its functions, and its
 * modules' symbols, because modules load at a different address each time.
 */
static void relocate(struct ksym_table *table, uint64_t shift)
{
	size_t kept = 0;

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
}

/* Checks the file that has just been read, and prepares it for look-ups. */
static int use_file(struct ksyms *ksyms, const char *path, uint64_t anchor)
{
	struct ksym_table *table = &ksyms->file;
	uint64_t shift = anchor ? anchor - table->anchor : 0;

	if (!is_kernel_address(table->anchor))
		return fail("%s does not hold a kernel's symbols with their addresses", path);
	if (ksym_verify_build(table, shift, running_path(ksyms),
			      ksyms->notes_path ?: "/sys/kernel/notes"))
		return fail("%s is from another kernel build: %s; use the file that was built with the running kernel",
			    path, error_message());
	relocate(table, shift);
	ksym_table_finish(table);
	return 0;
}

int ksyms_use_vmlinux(struct ksyms *ksyms, const char *path, uint64_t anchor)
{
	ksym_table_release(&ksyms->file);
	return vmlinux_read(&ksyms->file, path) ?: use_file(ksyms, path, anchor);
}

int ksyms_use_kallsyms(struct ksyms *ksyms, const char *path, uint64_t anchor)
{
	ksym_table_release(&ksyms->file);
	return kallsyms_read_file(&ksyms->file, path) ?: use_file(ksyms, path, anchor);
}

void ksyms_release(struct ksyms *ksyms)
{
	ksym_table_release(&ksyms->file);
	ksym_table_release(&ksyms->running);
	ksyms->extent = KSYMS_UNREAD;
}

/* Reads /proc/kallsyms on first use. If that fails, the table is empty and no name is found. */
static const struct ksym_table *running(struct ksyms *ksyms, bool whole)
{
	if (ksyms->extent == KSYMS_WHOLE || (ksyms->extent == KSYMS_PERCPU && !whole))
		return &ksyms->running;
	ksym_table_release(&ksyms->running);
	kallsyms_read_data(&ksyms->running, running_path(ksyms), whole);
	ksym_table_finish(&ksyms->running);
	ksyms->extent = whole ? KSYMS_WHOLE : KSYMS_PERCPU;
	return &ksyms->running;
}

static bool is_percpu(const struct ksym_table *table, const struct ksym *symbol)
{
	/* With addresses hidden, per-CPU symbols are those listed before the first function. */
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
	char text[LOCK_NAME_SIZE];

	if (!offset && !strcmp(name, "runqueues"))
		return intern("rq_lock");
	if (!offset || symbol->size > LOCKMON_TABLE_OBJECT)
		return intern(name);
	snprintf(text, sizeof(text), "%s+0x%" PRIx64, name, offset);
	return intern(text);
}

const char *ksyms_name_percpu(struct ksyms *ksyms, uint64_t address)
{
	/* Zero-based per-CPU symbols come first in the file. Others need all of it read. */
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

	/* An address past the kernel's last symbol belongs to a module. */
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
