/* SPDX-License-Identifier: GPL-2.0 */
/* A reader's questions and answers. Addresses are those that the file was linked at. */
#ifndef LOCKMON_USTACK_ELF_PROTO_H
#define LOCKMON_USTACK_ELF_PROTO_H

#include <stdint.h>

#include "uapi/lockmon.h"

#define MAX_BUILD_ID	64
#define MAX_SEGMENTS	16
#define MAX_LINK	512
#define MAX_RULE_OPS	192
#define MAX_INLINED	48
#define MAX_NAME	1024

struct build_id {
	uint32_t size;
	uint8_t bytes[MAX_BUILD_ID];
};

struct code_segment {
	uint64_t offset;
	uint64_t size;
	uint64_t address;
};

#define HAS_SYMTAB	0x1
#define HAS_DEBUG_INFO	0x2
#define HAS_DEBUG_FRAME	0x4

struct elf_facts {
	struct build_id id;
	struct build_id alt_id;		/* of the file that dwz moved shared DWARF to */
	struct code_segment segments[MAX_SEGMENTS];
	uint32_t segment_count;
	uint32_t has;
	uint32_t debuglink_crc;
	char debuglink[MAX_LINK];
	char altlink[MAX_LINK];
};

/* Where a rule_op's result goes, besides the registers. */
#define RULE_CFA	LOCKMON_SAMPLE_REGS
#define RULE_RETURN	(RULE_CFA + 1)
#define RULE_MORE	(RULE_CFA + 2)	/* nowhere: the expression goes on */

/* One step of a DWARF expression. All that read a register are DW_OP_bregx. */
struct rule_op {
	uint64_t number;
	uint8_t atom;
	uint8_t reg;
	uint8_t result;
};

/* How to get the caller's registers. Those that it does not set are unchanged. */
struct frame_rule {
	uint32_t count;
	uint8_t outermost;
	uint8_t signal;		/* the next frame was interrupted, and made no call */
	struct rule_op ops[MAX_RULE_OPS];
};

/* @function and @source index the text, where 0 is the empty string. */
struct source_frame {
	uint32_t function;
	uint32_t source;
	uint32_t line;
};

/* Innermost first: all but the last are inlined. */
struct address_names {
	uint64_t start;		/* of the last frame's function */
	uint32_t count;
	uint32_t text_size;
	struct source_frame frames[MAX_INLINED];
	char text[32768];
};

union reader_answer {
	struct elf_facts facts;
	uint32_t crc;
	struct frame_rule rule;
	struct address_names names;
};

enum reader_op {
	READ_FACTS,
	READ_CRC,
	READ_RULE,
	READ_SYMBOL,		/* names, without DWARF */
	READ_NAMES,
};

enum { FILE_MAIN, FILE_DEBUG, FILE_ALT, FILE_COUNT };

/* A program or library, and its debug files. */
struct elf_files {
	int fds[FILE_COUNT];	/* -1 if absent */
	uint32_t serial;	/* under which the child may keep them */
	uint32_t has;		/* between them */
};

struct reader_question {
	uint64_t address;
	struct elf_files files;
	enum reader_op op;
};

#endif
