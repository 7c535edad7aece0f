/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF worker is a child process that parses ELF files for us. Any user can choose
 * those files by running a program, so the worker has no privileges and has limits on
 * CPU time and memory. If a file kills it, a new one is started.
 *
 * There is no locking. The unwinding thread and the reporting thread each have their
 * own worker.
 */
#ifndef LOCKMON_USTACK_ELF_WORKER_H
#define LOCKMON_USTACK_ELF_WORKER_H

#include <stdbool.h>
#include <sys/types.h>

#include "ustack/elf_proto.h"

struct elf_worker {
	pid_t child;		/* 0 if there is none */
	int socket;
	unsigned int requests;
};

enum elf_result {
	ELF_REPLIED,
	ELF_NO_REPLY,
	ELF_WORKER_KILLED,	/* this file killed the worker: do not repeat the request */
};

/* Calling this is optional, because a request starts the worker if necessary. */
bool elf_worker_start(struct elf_worker *worker);
void elf_worker_stop(struct elf_worker *worker);

/* Blocks until the reply comes. Its counts and strings have been bounds-checked. */
enum elf_result elf_worker_request(struct elf_worker *worker, const struct elf_request *request,
				   union elf_reply *reply);
bool elf_worker_read_info(struct elf_worker *worker, int fd, struct elf_info *info);

bool build_id_equal(const struct build_id *a, const struct build_id *b);

#endif
