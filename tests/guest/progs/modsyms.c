// SPDX-License-Identifier: GPL-2.0
/*
 * modsyms NAME FILE
 *
 * Prints the data symbols of the loaded module NAME, whose image is FILE, in the
 * format of System.map. A kernel without KALLSYMS_ALL does not keep them.
 *
 * build-flags: -lelf
 */
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

/* Returns 0 for a section that is not in memory. */
static uint64_t section_address(Elf *elf, size_t index, const char *module)
{
	uint64_t address = 0;
	char path[PATH_MAX];
	GElf_Shdr header;
	size_t names;
	FILE *file;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(elf_getscn(elf, index), &header))
		return 0;
	snprintf(path, sizeof(path), "/sys/module/%s/sections/%s", module,
		 elf_strptr(elf, names, header.sh_name));
	file = fopen(path, "r");
	if (!file)
		return 0;
	if (fscanf(file, "%" SCNx64, &address) != 1)
		errx(1, "%s has no address", path);
	fclose(file);
	return address;
}

static void print_objects(Elf *elf, Elf_Data *symbols, size_t names, const char *module)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		uint64_t base;

		if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
			continue;
		base = section_address(elf, symbol.st_shndx, module);
		if (base)
			printf("%016" PRIx64 " d %s\n", base + symbol.st_value,
			       elf_strptr(elf, names, symbol.st_name));
	}
}

int main(int argc, char **argv)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf *elf;

	if (argc != 3)
		errx(2, "usage: modsyms NAME FILE");
	elf_version(EV_CURRENT);
	elf = elf_begin(open(argv[2], O_RDONLY), ELF_C_READ_MMAP, NULL);
	if (!elf)
		errx(1, "%s: %s", argv[2], elf_errmsg(-1));
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			print_objects(elf, elf_getdata(section, NULL), header.sh_link, argv[1]);
	}
	return 0;
}
