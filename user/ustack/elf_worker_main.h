/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that runs inside an ELF worker process, which has one thread. Only this
 * process runs libdw or opens a user's file with libelf. It frees almost nothing: when
 * it has grown too big it exits, and the parent starts another.
 */
#ifndef LOCKMON_USTACK_ELF_WORKER_MAIN_H
#define LOCKMON_USTACK_ELF_WORKER_MAIN_H

#include <elfutils/libdwfl.h>
#include <sys/socket.h>

#include "ustack/elf_proto.h"

union passed_files {
	char bytes[CMSG_SPACE(FILE_COUNT * sizeof(int))];
	struct cmsghdr header;
};

struct name_index;

/* A file and its debug files, registered with libdwfl at their link-time addresses. */
struct elf_module {
	struct elf_files files;
	Dwfl_Module *dwfl;	/* NULL if libdwfl refused it */
	bool gave_debug_file;
	bool tried_copy;
	Dwarf_CFI *copy_cfi;	/* the debug file's .eh_frame, if it has one */
	struct name_index *names;
};

/* Handles requests until @socket is closed. */
_Noreturn void elf_worker_main(int socket);

/* The CPU time limit for one request. */
int elf_op_cpu_seconds(enum elf_op op);

bool elf_read_info(int fd, struct elf_info *info);
bool elf_read_crc(int fd, uint32_t *crc);
bool elf_read_rule(struct elf_module *module, uint64_t address, struct frame_rule *rule);
bool elf_read_names(struct elf_module *module, uint64_t address, bool use_dwarf,
		    struct address_names *names);

#endif
