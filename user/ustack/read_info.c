// SPDX-License-Identifier: GPL-2.0
/* Reads an ELF file's build id, code segments and debug links. Runs in the worker process. */
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "ustack/elf_worker_main.h"

static void set_build_id(struct build_id *id, const uint8_t *bytes, ssize_t size)
{
	if (size < 2 || size > MAX_BUILD_ID)
		return;
	id->size = size;
	memcpy(id->bytes, bytes, size);
}

static void read_segments(Elf *elf, struct elf_info *info)
{
	GElf_Phdr header;

	for (int i = 0; info->segment_count < MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X)
			info->segments[info->segment_count++] = (struct code_segment){
				header.p_offset, header.p_filesz, header.p_vaddr
			};
}

/* The section holds a path, and then a build id. */
static void read_altlink(Elf_Scn *section, struct elf_info *info)
{
	const Elf_Data *data = elf_getdata(section, NULL);
	size_t length;

	if (!data || !data->d_buf)
		return;
	length = strnlen(data->d_buf, data->d_size);
	if (length == data->d_size || length >= MAX_LINK)
		return;
	memcpy(info->altlink, data->d_buf, length);
	set_build_id(&info->alt_id, (const uint8_t *)data->d_buf + length + 1,
		     data->d_size - length - 1);
}

static void read_sections(Elf *elf, struct elf_info *info)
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
			info->has |= HAS_SYMTAB;
		else if (!name)
			continue;
		else if (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info"))
			info->has |= HAS_DEBUG_INFO;
		else if (!strcmp(name, ".debug_frame") || !strcmp(name, ".zdebug_frame"))
			info->has |= HAS_DEBUG_FRAME;
		else if (!strcmp(name, ".gnu_debugaltlink"))
			read_altlink(section, info);
	}
}

bool elf_read_info(int fd, struct elf_info *info)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool usable = elf && gelf_getclass(elf) == ELFCLASS64;

	memset(info, 0, sizeof(*info));
	if (usable) {
		const char *link = dwelf_elf_gnu_debuglink(elf, &info->debuglink_crc);
		const void *id = NULL;
		ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

		set_build_id(&info->id, id, size);
		if (link && !strchr(link, '/'))
			snprintf(info->debuglink, MAX_LINK, "%s", link);
		read_segments(elf, info);
		read_sections(elf, info);
	}
	elf_end(elf);
	return usable;
}

bool elf_read_crc(int fd, uint32_t *crc)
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
