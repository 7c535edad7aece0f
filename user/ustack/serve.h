/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The child's side of a reader. Only the child runs libdw or opens a user's
 * file with libelf. It frees little: it is replaced when it has grown too big.
 */
#ifndef LOCKMON_USTACK_SERVE_H
#define LOCKMON_USTACK_SERVE_H

#include <elfutils/libdwfl.h>
#include <sys/socket.h>

#include "ustack/elf_proto.h"

union passed_files {
	char bytes[CMSG_SPACE(FILE_COUNT * sizeof(int))];
	struct cmsghdr header;
};

struct name_index;

/* A file and its debug files, reported to libdwfl at the addresses it was linked at. */
struct module {
	struct elf_files files;
	Dwfl_Module *dwfl;	/* NULL if libdwfl refused it */
	bool gave_debug_file;
	bool tried_copy;
	Dwarf_CFI *copy_cfi;	/* the debug file's .eh_frame, if it is a whole copy */
	struct name_index *names;
};

/* Answers questions until @socket closes. */
_Noreturn void serve(int socket);

/* How much CPU time a question may take. */
int serve_cpu_seconds(enum reader_op op);

bool read_facts(int fd, struct elf_facts *facts);
bool read_crc(int fd, uint32_t *crc);
bool read_rule(struct module *module, uint64_t address, struct frame_rule *rule);
bool read_names(struct module *module, uint64_t address, bool use_dwarf,
		struct address_names *names);

#endif
