// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "ustack/arch.h"
#include "ustack/cursor.h"

#define MAX_OPERANDS	16
#define KNOWN(n)	(1ULL << (n))

/* The values computed so far: the registers, then the CFA and the return address. */
struct rule_results {
	uint64_t values[RULE_MORE];
	uint64_t known;
};

struct expr_stack {
	uint64_t values[MAX_OPERANDS];
	unsigned int count;
};

void cursor_start(struct unwind_cursor *cursor, const struct lockmon_sample *sample,
		  const uint8_t *bytes, size_t size)
{
	memcpy(cursor->regs, sample->regs, sizeof(cursor->regs));
	cursor->known = KNOWN(ARCH_PC + 1) - 1;
	cursor->base = sample->regs[ARCH_SP];
	cursor->bytes = bytes;
	cursor->size = size;
}

static bool load(const struct unwind_cursor *cursor, uint64_t *value)
{
	uint64_t at = *value - cursor->base;

	if (at > cursor->size || cursor->size - at < sizeof(*value))
		return false;
	memcpy(value, cursor->bytes + at, sizeof(*value));
	return true;
}

static bool push(struct expr_stack *operands, uint64_t value)
{
	if (operands->count == MAX_OPERANDS)
		return false;
	operands->values[operands->count++] = value;
	return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Supports the operations that compilers, PLTs, signal frames and OpenSSL's assembly use. */
static bool run(const struct rule_op *op, const struct unwind_cursor *cursor,
		const struct rule_results *results, struct expr_stack *operands)
{
	uint64_t *top = &operands->values[operands->count ? operands->count - 1 : 0];

	switch (op->atom) {
	case DW_OP_constu:
		return push(operands, op->number);
	case DW_OP_bregx:
		return op->reg <= ARCH_PC && cursor->known & KNOWN(op->reg) &&
		       push(operands, cursor->regs[op->reg] + op->number);
	case DW_OP_call_frame_cfa:
		return results->known & KNOWN(RULE_CFA) &&
		       push(operands, results->values[RULE_CFA]);
	case DW_OP_plus_uconst:
		return operands->count && combine(DW_OP_plus, top, op->number);
	case DW_OP_deref:
		return operands->count && load(cursor, top);
	case DW_OP_drop:
		return operands->count && operands->count--;
	default:
		return operands->count > 1 && operands->count-- && combine(op->atom, top - 1, *top);
	}
}

bool cursor_step(struct unwind_cursor *cursor, const struct rule_op *ops, uint32_t count)
{
	const uint64_t needed = KNOWN(RULE_CFA) | KNOWN(RULE_RETURN);
	struct rule_results results = { .known = cursor->known };
	struct expr_stack operands = { .count = 0 };
	bool ok = true, sets_sp = false;

	memcpy(results.values, cursor->regs, sizeof(cursor->regs));
	for (const struct rule_op *op = ops; op < ops + count; op++) {
		ok = ok && run(op, cursor, &results, &operands);
		if (op->result >= RULE_MORE)
			continue;
		results.known &= ~KNOWN(op->result);
		if (ok && operands.count) {
			results.values[op->result] = operands.values[operands.count - 1];
			results.known |= KNOWN(op->result);
			sets_sp |= op->result == ARCH_SP;
		}
		operands.count = 0;
		ok = true;
	}
	if ((results.known & needed) != needed)
		return false;
	if (!sets_sp)
		results.values[ARCH_SP] = results.values[RULE_CFA];
	results.values[ARCH_PC] = results.values[RULE_RETURN] & ARCH_CODE_MASK;
	if (results.values[ARCH_SP] == cursor->regs[ARCH_SP] &&
	    results.values[ARCH_PC] == cursor->regs[ARCH_PC])
		return false;
	memcpy(cursor->regs, results.values, sizeof(cursor->regs));
	cursor->known = (results.known & ~needed) | KNOWN(ARCH_SP) | KNOWN(ARCH_PC);
	return true;
}
