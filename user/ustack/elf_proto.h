/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The requests that an ELF worker (elf_worker.h) receives, and its replies. All
 * addresses are link-time addresses in the file, not addresses in a process.
 */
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

struct elf_info {
	struct build_id id;
	struct build_id alt_id;		/* of the file that dwz moved shared DWARF to */
	struct code_segment segments[MAX_SEGMENTS];
	uint32_t segment_count;
	uint32_t has;
	uint32_t debuglink_crc;
	char debuglink[MAX_LINK];
	char altlink[MAX_LINK];
};

/* A rule_op's result is a register number, or one of these. */
#define RULE_CFA	LOCKMON_SAMPLE_REGS
#define RULE_RETURN	(RULE_CFA + 1)
#define RULE_MORE	(RULE_CFA + 2)	/* no result yet: the expression continues */

/* One operation of a DWARF expression. Every register read is converted to DW_OP_bregx. */
struct rule_op {
	uint64_t number;
	uint8_t atom;
	uint8_t reg;
	uint8_t result;
};

/* How to compute the caller's registers. Any register that it does not set is unchanged. */
struct frame_rule {
	uint32_t count;
	uint8_t outermost;
	uint8_t signal;		/* a signal frame: the next PC is not a return address */
	struct rule_op ops[MAX_RULE_OPS];
};

/* @function and @source are offsets into address_names.text. 0 is the empty string. */
struct source_frame {
	uint32_t function;
	uint32_t source;
	uint32_t line;
};

/* The source frames at one address, innermost first. All but the last are inlined. */
struct address_names {
	uint64_t start;		/* the address of the last frame's function */
	uint32_t count;
	uint32_t text_size;
	struct source_frame frames[MAX_INLINED];
	char text[32768];
};

union elf_reply {
	struct elf_info info;
	uint32_t crc;
	struct frame_rule rule;
	struct address_names names;
};

enum elf_op {
	READ_INFO,
	READ_CRC,
	READ_RULE,
	READ_SYMBOL,		/* like READ_NAMES, but from the symbol table only */
	READ_NAMES,
};

enum { FILE_MAIN, FILE_DEBUG, FILE_ALT, FILE_COUNT };

/* A program or library, and its debug files. */
struct elf_files {
	int fds[FILE_COUNT];	/* -1 if absent */
	uint32_t serial;	/* the worker's cache key for these files */
	uint32_t has;		/* HAS_* flags of the main and debug files together */
};

struct elf_request {
	uint64_t address;
	struct elf_files files;
	enum elf_op op;
};

#endif
