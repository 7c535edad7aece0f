// SPDX-License-Identifier: GPL-2.0
/*
 * The build id settles it, if the file and the kernel both have one. Otherwise the
 * file is compared with /proc/kallsyms, which lists functions on every kernel.
 *
 * Only names that both have are compared. The file may be partial, and kallsyms
 * leaves out some linker symbols, and all variables without CONFIG_KALLSYMS_ALL.
 */
#include "sym/verify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sym/kallsyms.h"
#include "sym/vmlinux.h"
#include "util/error.h"

/* KASLR moves the kernel by a multiple of this. */
#define KASLR_ALIGN		4096
#define MAX_NOTES_SIZE		4096
/* A file with this share of the kernel's functions is not a partial list. */
#define FULL_LIST_PERCENT	90

/* A copy of a table's symbols, sorted by name and without those of modules. */
struct symbols_by_name {
	struct ksym *items;
	size_t count;
	const char *names;
};

static int compare_names(const void *left, const void *right, void *names)
{
	const struct ksym *a = left, *b = right;

	return strcmp((const char *)names + a->name, (const char *)names + b->name);
}

static struct symbols_by_name sort_by_name(const struct ksym_table *table)
{
	struct symbols_by_name sorted = {
		.items = xcalloc(table->count, sizeof(*table->items)),
		.names = table->names,
	};

	for (size_t i = 0; i < table->count; i++)
		if (!table->items[i].in_module)
			sorted.items[sorted.count++] = table->items[i];
	qsort_r(sorted.items, sorted.count, sizeof(*sorted.items), compare_names, table->names);
	return sorted;
}

/* Returns how many symbols sort before @name, counting equal ones if @or_equal. */
static size_t count_before(const struct symbols_by_name *sorted, const char *name, bool or_equal)
{
	size_t low = 0, high = sorted->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = strcmp(sorted->names + sorted->items[middle].name, name);

		if (order < 0 || (!order && or_equal))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns how many symbols are called @name, and points @first at them. */
static size_t find_all(const struct symbols_by_name *sorted, const char *name,
		       const struct ksym **first)
{
	size_t start = count_before(sorted, name, false);

	*first = sorted->items + start;
	return count_before(sorted, name, true) - start;
}

/*
 * Static symbols can share a name, and either list may have only some of them. So
 * a name differs only if no pair has the same address, and some pair is of the same
 * kind: a variable in the file says nothing about a function in the kernel.
 */
static bool addresses_differ(const struct ksym *file, size_t file_count,
			     const struct ksym *running, size_t running_count, uint64_t shift)
{
	bool same_kind = false;

	for (size_t i = 0; i < file_count; i++) {
		uint64_t address = file[i].address;

		/* Zero-based per-CPU symbols are not relocated. */
		if (is_kernel_address(address))
			address += shift;
		for (size_t j = 0; j < running_count; j++) {
			if (running[j].address == address)
				return false;
			same_kind |= running[j].is_function == file[i].is_function;
		}
	}
	return same_kind;
}

static int check_addresses(const struct symbols_by_name *file, const struct ksym_table *running,
			   uint64_t shift)
{
	struct symbols_by_name sorted = sort_by_name(running);
	int result = 0;

	for (size_t i = 0, count; !result && i < sorted.count; i += count) {
		const char *name = sorted.names + sorted.items[i].name;
		const struct ksym *in_file, *in_kernel;
		size_t file_count = find_all(file, name, &in_file);

		count = find_all(&sorted, name, &in_kernel);
		if (addresses_differ(in_file, file_count, in_kernel, count, shift))
			result = fail("'%s' is at a different address", name);
	}
	free(sorted.items);
	return result;
}

/* With its addresses hidden, /proc/kallsyms still lists the symbols in address order. */
static int check_order(const struct symbols_by_name *file, const struct ksym_table *running)
{
	struct symbols_by_name sorted = sort_by_name(running);
	const struct ksym *previous = NULL;
	size_t functions = 0, found = 0;
	const char *missing = NULL;
	int result = 0;

	for (size_t i = 0; !result && i < running->count; i++) {
		const char *name = running->names + running->items[i].name;
		const struct ksym *in_file, *in_kernel;
		size_t count;

		if (!running->items[i].is_function)
			continue;
		count = find_all(file, name, &in_file);
		functions++;
		if (count)
			found++;
		else
			missing = name;
		/* A name that occurs twice does not identify a position. */
		if (count != 1 || !in_file->is_function || find_all(&sorted, name, &in_kernel) != 1)
			continue;
		if (previous && in_file->address < previous->address)
			result = fail("'%s' and '%s' are in a different order",
				      file->names + previous->name, name);
		previous = in_file;
	}
	free(sorted.items);
	if (!result && missing && 100 * found >= FULL_LIST_PERCENT * functions)
		return fail("it lacks the function '%s'", missing);
	return result;
}

static int check_symbols(const struct ksym_table *file, const char *kallsyms_path)
{
	struct symbols_by_name sorted = sort_by_name(file);
	struct ksym_table running = {};
	int result = 0;

	kallsyms_read_builtin(&running, kallsyms_path);
	if (running.anchor)
		result = check_addresses(&sorted, &running, running.anchor - file->anchor);
	else if (running.count)
		result = check_order(&sorted, &running);
	ksym_table_release(&running);
	free(sorted.items);
	return result;
}

/* Whether the file has any function besides sprint_symbol(), which it must have. */
static bool has_functions(const struct ksym_table *file)
{
	for (size_t i = 0; i < file->count; i++)
		if (file->items[i].is_function && file->items[i].address != file->anchor)
			return true;
	return false;
}

static void read_running_build_id(const char *notes_path, char hex[KSYM_BUILD_ID_SIZE])
{
	FILE *file = fopen(notes_path, "re");
	uint8_t notes[MAX_NOTES_SIZE];

	if (!file)
		return;
	notes_build_id(notes, fread(notes, 1, sizeof(notes), file), hex);
	fclose(file);
}

int ksym_verify_build(const struct ksym_table *file, uint64_t shift, const char *kallsyms_path,
		      const char *notes_path)
{
	char running_id[KSYM_BUILD_ID_SIZE] = "";

	if (*file->build_id)
		read_running_build_id(notes_path, running_id);
	if (*running_id && strcmp(file->build_id, running_id))
		return fail("its build id is %s, and the running kernel's is %s", file->build_id,
			    running_id);
	if (shift % KASLR_ALIGN)
		return fail("'sprint_symbol' is at a different address");
	/* Reading /proc/kallsyms is slow, so skip it when it has nothing to add. */
	return *running_id || !has_functions(file) ? 0 : check_symbols(file, kallsyms_path);
}
