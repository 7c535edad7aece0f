/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Any user chooses the ELF files that we must parse. So a child process parses
 * them, with no privilege and with limits on time and memory, and is replaced
 * if a file kills it. A reader belongs to one thread.
 */
#ifndef LOCKMON_USTACK_READER_H
#define LOCKMON_USTACK_READER_H

#include <stdbool.h>
#include <sys/types.h>

#include "ustack/elf_proto.h"

struct reader {
	pid_t child;		/* 0 if there is none */
	int socket;
	unsigned int asked;
};

enum reader_result {
	READER_ANSWERED,
	READER_UNKNOWN,
	READER_KILLED,		/* by this file: do not ask the same of it again */
};

/* Optional: a question starts the child too. */
bool reader_start(struct reader *reader);
void reader_stop(struct reader *reader);

/* Counts and strings in an answer have been checked against their bounds. */
enum reader_result reader_ask(struct reader *reader, const struct reader_question *question,
			      union reader_answer *answer);
bool reader_facts(struct reader *reader, int fd, struct elf_facts *facts);

bool build_id_equal(const struct build_id *a, const struct build_id *b);

#endif
