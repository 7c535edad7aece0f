// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "compat/backports.h"
#include "compat/regs.h"
#include "naming/frame.h"

#define PREFIXES(...) ((const char *const []){ __VA_ARGS__, NULL })

/* The first prefix that matches applies. */
static const struct {
	enum lm_frame_kind kind;
	const char *const *prefixes;
} kinds[] = {
	{ LM_FRAME_TRACER, PREFIXES("bpf_trampoline_", "ftrace_trampoline") },
	{ LM_FRAME_HOOK, PREFIXES("return_to_handler", "kretprobe_trampoline", "__kretprobe_trampoline",
				  "arch_rethook_trampoline") },
	{ LM_FRAME_INTERRUPT, PREFIXES(LM_OLD_INTERRUPT_ENTRIES "asm_sysvec_",
				       "asm_common_interrupt", "asm_spurious_interrupt",
				       "asm_exc_nmi", "end_repeat_nmi", "el1h_64_irq",
				       "el1h_64_fiq", "el1_irq") },
	{ LM_FRAME_ORDINARY, PREFIXES("exc_nmi") },
	{ LM_FRAME_EXCEPTION, PREFIXES("exc_") },
	{ LM_FRAME_ENTRY, PREFIXES("asm_fred_entrypoint_kernel") },
};

enum lm_frame_kind lm_frame_kind(const char *function)
{
	const char *const *prefix;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		for (prefix = kinds[i].prefixes; *prefix; prefix++)
			if (str_has_prefix(function, *prefix))
				return kinds[i].kind;
	return LM_FRAME_ORDINARY;
}
