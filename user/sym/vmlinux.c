// SPDX-License-Identifier: GPL-2.0
#include "sym/vmlinux.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/error.h"

/* A note's name and its value are each padded to four bytes. */
static size_t padded(size_t size)
{
	return (size + 3) / 4 * 4;
}

void notes_build_id(const uint8_t *notes, size_t size, char hex[KSYM_BUILD_ID_SIZE])
{
	GElf_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note), value;

		memcpy(&note, notes + at, sizeof(note));
		value = name + padded(note.n_namesz);
		at = value + padded(note.n_descsz);
		if (at > size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
		    memcmp(notes + name, "GNU", sizeof("GNU")))
			continue;
		for (size_t i = 0; i < note.n_descsz && i < KSYM_BUILD_ID_SIZE / 2; i++)
			snprintf(hex + 2 * i, 3, "%02x", notes[value + i]);
		return;
	}
}

static void read_notes(struct ksym_table *table, Elf_Scn *section)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	if (data && data->d_buf && !*table->build_id)
		notes_build_id(data->d_buf, data->d_size, table->build_id);
}

static void read_symbols(struct ksym_table *table, Elf *elf, Elf_Scn *section, size_t names)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_OBJECT && type != STT_FUNC && type != STT_NOTYPE))
			continue;
		/* Skip absolute constants, which would look like zero-based per-CPU symbols. */
		if (symbol.st_shndx == SHN_ABS && !is_kernel_address(symbol.st_value))
			continue;
		ksym_table_add(table, (struct ksym){
			.address = symbol.st_value,
			.size = symbol.st_size,
			.is_function = type == STT_FUNC,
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
	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_SYMTAB)
			read_symbols(table, elf, section, header.sh_link);
		else if (header.sh_type == SHT_NOTE)
			read_notes(table, section);
	}
	if (elf_kind(elf) != ELF_K_ELF)
		result = fail("%s is not an ELF file; --vmlinux takes an uncompressed kernel", path);
	else if (!table->count)
		result = fail("%s has no symbol table", path);
	elf_end(elf);
	close(fd);
	return result;
}
