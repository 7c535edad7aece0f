// SPDX-License-Identifier: GPL-2.0
/* Reads the symbol table of an uncompressed kernel. */
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "sym/ksyms.h"
#include "util/error.h"

static void read_section(struct ksym_table *table, Elf *elf, Elf_Scn *section, size_t names)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_OBJECT && type != STT_FUNC && type != STT_NOTYPE))
			continue;
		/* An absolute symbol that is no address would pass for a per-CPU one. */
		if (symbol.st_shndx == SHN_ABS && !(symbol.st_value >> 63))
			continue;
		ksym_table_add(table, (struct ksym){
			.address = symbol.st_value,
			.size = symbol.st_size,
		}, name);
	}
}

int vmlinux_read(struct ksym_table *table, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int result = 0;
	Elf *elf;

	if (fd < 0)
		return fail("%s: %m", path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			read_section(table, elf, section, header.sh_link);
	if (elf_kind(elf) != ELF_K_ELF)
		result = fail("%s is not an ELF file; --vmlinux takes an uncompressed kernel", path);
	else if (!table->count)
		result = fail("%s has no symbol table", path);
	elf_end(elf);
	close(fd);
	return result;
}
