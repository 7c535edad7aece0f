// SPDX-License-Identifier: GPL-2.0
/* What identifies an ELF file, where its code is, and where its debug files are. */
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "ustack/serve.h"

static void set_build_id(struct build_id *id, const uint8_t *bytes, ssize_t size)
{
	if (size < 2 || size > MAX_BUILD_ID)
		return;
	id->size = size;
	memcpy(id->bytes, bytes, size);
}

static void read_segments(Elf *elf, struct elf_facts *facts)
{
	GElf_Phdr header;

	for (int i = 0; facts->segment_count < MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X)
			facts->segments[facts->segment_count++] = (struct code_segment){
				header.p_offset, header.p_filesz, header.p_vaddr
			};
}

/* The section holds a path, and then a build id. */
static void read_altlink(Elf_Scn *section, struct elf_facts *facts)
{
	const Elf_Data *data = elf_getdata(section, NULL);
	size_t length;

	if (!data || !data->d_buf)
		return;
	length = strnlen(data->d_buf, data->d_size);
	if (length == data->d_size || length >= MAX_LINK)
		return;
	memcpy(facts->altlink, data->d_buf, length);
	set_build_id(&facts->alt_id, (const uint8_t *)data->d_buf + length + 1,
		     data->d_size - length - 1);
}

static void read_sections(Elf *elf, struct elf_facts *facts)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		name = elf_strptr(elf, names, header.sh_name);
		if (header.sh_type == SHT_SYMTAB)
			facts->has |= HAS_SYMTAB;
		else if (!name)
			continue;
		else if (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info"))
			facts->has |= HAS_DEBUG_INFO;
		else if (!strcmp(name, ".debug_frame") || !strcmp(name, ".zdebug_frame"))
			facts->has |= HAS_DEBUG_FRAME;
		else if (!strcmp(name, ".gnu_debugaltlink"))
			read_altlink(section, facts);
	}
}

bool read_facts(int fd, struct elf_facts *facts)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool usable = elf && gelf_getclass(elf) == ELFCLASS64;

	memset(facts, 0, sizeof(*facts));
	if (usable) {
		const char *link = dwelf_elf_gnu_debuglink(elf, &facts->debuglink_crc);
		const void *id = NULL;
		ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

		set_build_id(&facts->id, id, size);
		if (link && !strchr(link, '/'))
			snprintf(facts->debuglink, MAX_LINK, "%s", link);
		read_segments(elf, facts);
		read_sections(elf, facts);
	}
	elf_end(elf);
	return usable;
}

bool read_crc(int fd, uint32_t *crc)
{
	uint8_t block[65536];
	off_t offset = 0;
	ssize_t size;

	*crc = 0;
	while ((size = pread(fd, block, sizeof(block), offset)) > 0) {
		*crc = crc32(*crc, block, size);
		offset += size;
	}
	return !size;
}
