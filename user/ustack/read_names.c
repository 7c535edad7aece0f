// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the function, inlined calls and source lines at an address. Runs in the worker
 * process.
 *
 * This keeps its own sorted address ranges. libdw's look-ups scan every symbol each
 * time, and miss compilation units that are not in .debug_aranges, as clang's are not.
 */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#include "ustack/demangle.h"
#include "ustack/elf_worker_main.h"
#include "util/util.h"

struct compile_unit;

struct addr_range {
	uint64_t start;
	uint64_t end;
	uint64_t reach;		/* the highest end of this and all earlier ranges */
	uint32_t rank;		/* among ranges with the same start, the highest wins */
	union {
		const char *symbol;
		struct compile_unit *unit;
		Dwarf_Off function;
	};
};

struct addr_ranges {
	struct addr_range *items;
	size_t count;
	bool sorted;
};

struct compile_unit {
	Dwarf_Die die;
	struct addr_ranges functions;
};

struct name_index {
	struct addr_ranges symbols;
	struct addr_ranges units;
	Dwarf *dwarf;
	Dwarf_Addr bias;
};

static void add_range(struct addr_ranges *ranges, struct addr_range range)
{
	/* Linkers give discarded code the address 0 or 1. */
	if (range.start < 2 || range.end <= range.start)
		return;
	ranges->items = grow(ranges->items, ranges->count, sizeof(range));
	ranges->items[ranges->count++] = range;
}

static void add_die_ranges(struct addr_ranges *ranges, Dwarf_Die *die, struct addr_range range)
{
	ptrdiff_t next = 0;
	Dwarf_Addr base;

	while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0)
		add_range(ranges, range);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct addr_range *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

static void sort_ranges(struct addr_ranges *ranges)
{
	uint64_t reach = 0;

	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(struct addr_range), compare_ranges);
	for (size_t i = 0; i < ranges->count; i++) {
		if (ranges->items[i].end > reach)
			reach = ranges->items[i].end;
		ranges->items[i].reach = reach;
	}
	ranges->sorted = true;
}

static const struct addr_range *find_range(const struct addr_ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && ranges->items[low].reach > address)
		if (ranges->items[low].end > address)
			return &ranges->items[low];
	return NULL;
}

/* Among a function's aliases, prefer the public one: malloc, not __libc_malloc. */
static uint32_t rank_symbol(const GElf_Sym *symbol, const char *name)
{
	uint32_t underscores = strnlen(name, 3), length = strnlen(name, MAX_NAME);

	if (strspn(name, "_") < underscores)
		underscores = strspn(name, "_");
	/* A single @ marks an obsolete symbol version, such as cfree. */
	return (!strchr(name, '@') || strstr(name, "@@")) << 20 |
	       (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) << 19 |
	       (3 - underscores) << 16 | (MAX_NAME - length);
}

static void index_symbols(Dwfl_Module *dwfl, struct addr_ranges *symbols)
{
	int count = dwfl_module_getsymtab(dwfl);

	for (int i = 1; i < count; i++) {
		struct addr_range range = { 0 };
		GElf_Word section;
		GElf_Sym symbol;
		int type;

		range.symbol = dwfl_module_getsym_info(dwfl, i, &symbol, &range.start, &section,
						       NULL, NULL);
		if (!range.symbol || !*range.symbol || section == SHN_UNDEF)
			continue;
		type = GELF_ST_TYPE(symbol.st_info);
		if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
			continue;
		range.end = range.start + symbol.st_size;
		range.rank = rank_symbol(&symbol, range.symbol);
		add_range(symbols, range);
	}
	sort_ranges(symbols);
}

/* Supplies the dwz file. Otherwise libdw would open one itself, without checking its build id. */
static bool attach_alt_file(Dwarf *dwarf, int fd)
{
	const char *name;
	const void *id;
	Dwarf *alt;

	if (!dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id))
		return true;
	alt = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	if (alt)
		dwarf_setalt(dwarf, alt);
	return alt;
}

static void index_units(struct elf_module *module, struct name_index *index)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	index->dwarf = dwfl_module_getdwarf(module->dwfl, &index->bias);
	if (index->dwarf && attach_alt_file(index->dwarf, module->files.fds[FILE_ALT])) {
		while (!dwarf_get_units(index->dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
			struct compile_unit *unit = xcalloc(1, sizeof(*unit));

			unit->die = die;
			add_die_ranges(&index->units, &die, (struct addr_range){ .unit = unit });
		}
	}
	sort_ranges(&index->units);
}

static int index_function(Dwarf_Die *die, void *functions)
{
	add_die_ranges(functions, die, (struct addr_range){ .function = dwarf_dieoffset(die) });
	return DWARF_CB_OK;
}

/*
 * Moves @scope to the inlined call within it that contains @address, if there is one.
 * After LTO, sibling blocks may overlap, so keep looking if the first match has no
 * call.
 */
static bool enter_call(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, address) <= 0)
			continue;
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine || enter_call(&child, address)) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* Fills @calls with the function and what is inlined at @address, outermost first. */
static uint32_t find_calls(Dwarf *dwarf, struct compile_unit *unit, uint64_t address,
			   Dwarf_Die calls[MAX_INLINED], uint64_t *start)
{
	const struct addr_range *range;
	uint32_t count = 1;
	Dwarf_Die die;

	if (!unit->functions.sorted) {
		dwarf_getfuncs(&unit->die, index_function, &unit->functions, 0);
		sort_ranges(&unit->functions);
	}
	range = find_range(&unit->functions, address);
	if (!range || !dwarf_offdie(dwarf, range->function, &calls[0]))
		return 0;
	*start = range->start;
	die = calls[0];
	while (enter_call(&die, address)) {
		/* At the limit, overwrite the last entry, so that the innermost call is kept. */
		count += count < MAX_INLINED;
		calls[count - 1] = die;
	}
	return count;
}

static uint32_t add_text(struct address_names *names, const char *text)
{
	uint32_t at = names->text_size;
	size_t length = text ? strnlen(text, MAX_NAME) : 0;

	if (!length || length >= sizeof(names->text) - at)
		return 0;
	memcpy(names->text + at, text, length);
	names->text[at + length] = '\0';
	names->text_size += length + 1;
	return at;
}

static uint32_t add_function(struct address_names *names, const char *symbol)
{
	char *bare, plain[MAX_NAME + 1];
	uint32_t at;

	if (!symbol)
		return 0;
	bare = xasprintf("%.*s", (int)strcspn(symbol, "@"), symbol);
	at = add_text(names, demangle_symbol(bare, plain, sizeof(plain)) ? plain : bare);
	free(bare);
	return at;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	if (dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
	    dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute))
		return dwarf_formstring(&attribute);
	return dwarf_diename(die);
}

static void set_call_site(struct address_names *names, struct source_frame *frame,
			  struct compile_unit *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(&unit->die, &files, NULL))
		return;
	frame->source = add_text(names, dwarf_filesrc(files, file, NULL, NULL));
	frame->line = line;
}

static void add_dwarf(struct name_index *index, uint64_t address, struct address_names *names)
{
	const struct addr_range *range = find_range(&index->units, address - index->bias);
	struct source_frame outer = names->frames[0];
	Dwarf_Die calls[MAX_INLINED];
	uint64_t start = 0;
	Dwarf_Line *line;
	uint32_t count;
	int number;

	if (!range)
		return;
	address -= index->bias;
	count = find_calls(index->dwarf, range->unit, address, calls, &start);
	if (count) {
		if (!outer.function) {
			outer.function = add_function(names, name_of(&calls[0]));
			names->start = start + index->bias;
		}
		names->count = count;
		names->frames[count - 1] = outer;
	}
	line = dwarf_getsrc_die(&range->unit->die, address);
	if (line && !dwarf_lineno(line, &number)) {
		names->frames[0].source = add_text(names, dwarf_linesrc(line, NULL, NULL));
		names->frames[0].line = number;
	}
	for (uint32_t i = 1; i < count; i++) {
		names->frames[i - 1].function = add_function(names, name_of(&calls[count - i]));
		set_call_site(names, &names->frames[i], range->unit, &calls[count - i]);
	}
}

bool elf_read_names(struct elf_module *module, uint64_t address, bool use_dwarf,
		    struct address_names *names)
{
	const struct addr_range *symbol;

	if (!module->names) {
		module->names = xcalloc(1, sizeof(*module->names));
		index_symbols(module->dwfl, &module->names->symbols);
	}
	memset(names, 0, offsetof(struct address_names, text) + 1);
	names->count = 1;
	names->text_size = 1;
	symbol = find_range(&module->names->symbols, address);
	if (symbol) {
		names->start = symbol->start;
		names->frames[0].function = add_function(names, symbol->symbol);
	}
	if (use_dwarf) {
		if (!module->names->units.sorted)
			index_units(module, module->names);
		add_dwarf(module->names, address, names);
	}
	return names->text_size > 1;
}
