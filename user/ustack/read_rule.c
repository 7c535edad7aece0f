// SPDX-License-Identifier: GPL-2.0
/* Converts the call frame information for one address to a frame_rule. Runs in the worker. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "ustack/arch.h"
#include "ustack/elf_worker_main.h"

static bool append(struct frame_rule *rule, uint8_t atom, uint64_t reg, uint64_t number)
{
	if (rule->count == MAX_RULE_OPS || reg > ARCH_PC)
		return false;
	rule->ops[rule->count++] = (struct rule_op){ number, atom, reg, RULE_MORE };
	return true;
}

/* @ops compute the address of the value, unless @is_value is set or they yield a value. */
static bool append_expression(struct frame_rule *rule, const Dwarf_Op *ops, size_t count,
			      bool is_value, uint8_t result)
{
	bool ok = count;

	for (const Dwarf_Op *op = ops; ok && op < ops + count; op++) {
		switch (op->atom) {
		case DW_OP_stack_value:
			is_value = true;
			break;
		case DW_OP_regx:
			is_value = true;
			ok = append(rule, DW_OP_bregx, op->number, 0);
			break;
		case DW_OP_bregx:
			ok = append(rule, DW_OP_bregx, op->number, op->number2);
			break;
		case DW_OP_breg0 ... DW_OP_breg31:
			ok = append(rule, DW_OP_bregx, op->atom - DW_OP_breg0, op->number);
			break;
		case DW_OP_lit0 ... DW_OP_lit31:
			ok = append(rule, DW_OP_constu, 0, op->atom - DW_OP_lit0);
			break;
		case DW_OP_const1u ... DW_OP_consts:
			ok = append(rule, DW_OP_constu, 0, op->number);
			break;
		default:
			ok = append(rule, op->atom, 0, op->number);
		}
	}
	if (!ok || (!is_value && !append(rule, DW_OP_deref, 0, 0)) || !rule->count)
		return false;
	rule->ops[rule->count - 1].result = result;
	return true;
}

static bool convert(Dwarf_Frame *frame, struct frame_rule *rule)
{
	Dwarf_Op storage[3], *ops;
	bool signal = false, ok;
	int link = dwarf_frame_info(frame, NULL, NULL, &signal);
	size_t count;

	memset(rule, 0, sizeof(*rule));
	rule->signal = signal;
	if (link < 0 || dwarf_frame_cfa(frame, &ops, &count) ||
	    !append_expression(rule, ops, count, true, RULE_CFA) ||
	    dwarf_frame_register(frame, link, storage, &ops, &count))
		return false;
	if (!count && ops) {
		rule->outermost = true;
		return true;
	}
	/* With no expression, the return address is still in its register. */
	if (!count) {
		storage[0] = (Dwarf_Op){ .atom = DW_OP_regx, .number = link };
		ops = storage;
		count = 1;
	}
	ok = append_expression(rule, ops, count, false, RULE_RETURN);

	/* Treat "undefined" as unchanged, because libdw reports that for an untouched rbx. */
	for (int reg = 0; ok && reg < ARCH_PC; reg++)
		if (!dwarf_frame_register(frame, reg, storage, &ops, &count) && count)
			ok = append_expression(rule, ops, count, false, reg);
	return ok;
}

static bool rule_from(Dwarf_CFI *cfi, uint64_t address, struct frame_rule *rule)
{
	Dwarf_Frame *frame;
	bool ok;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return false;
	ok = convert(frame, rule);
	free(frame);
	return ok;
}

bool elf_read_rule(struct elf_module *module, uint64_t address, struct frame_rule *rule)
{
	int debug_fd = module->files.fds[FILE_DEBUG];
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(module->dwfl, &bias);

	if (rule_from(cfi, address - bias, rule))
		return true;
	/*
	 * Check first: asking libdw for .debug_frame decompresses all DWARF, even if
	 * it is absent.
	 */
	if (module->files.has & HAS_DEBUG_FRAME) {
		cfi = dwfl_module_dwarf_cfi(module->dwfl, &bias);
		if (rule_from(cfi, address - bias, rule))
			return true;
	}
	if (debug_fd >= 0 && !module->tried_copy) {
		module->tried_copy = true;
		module->copy_cfi = dwarf_getcfi_elf(elf_begin(debug_fd, ELF_C_READ, NULL));
	}
	return rule_from(module->copy_cfi, address, rule);
}
