// SPDX-License-Identifier: GPL-2.0
/* Where an interrupt's stack ends, with each way of entering the kernel. */
#include "../unit/unit.h"
#include "naming/frame.h"

/* Returns the number of the first frame that begins an interrupt, or -1. */
static int entry_in(const char *const *frames)
{
	bool in_exception = false;

	for (int i = 0; frames[i]; i++)
		if (lm_frame_begins_interrupt(lm_frame_kind(frames[i]), &in_exception))
			return i;
	return -1;
}

#define ENTRY_IN(...) entry_in((const char *const []){ __VA_ARGS__, NULL })
#define FRED "asm_fred_entrypoint_kernel"

static void a_fault_is_no_interrupt(void **state)
{
	assert_int_equal(ENTRY_IN("down_read", "exc_page_fault", "asm_exc_page_fault", "filldir"), -1);
	assert_int_equal(ENTRY_IN("down_read", "exc_page_fault", FRED, "filldir"), -1);
	assert_int_equal(ENTRY_IN("exc_page_fault", FRED, "fred_sysvec_irq_work", FRED, "filldir"), 3);
}

static void an_interrupt_ends_at_its_entry(void **state)
{
	assert_int_equal(ENTRY_IN("sysvec_irq_work", "asm_sysvec_irq_work", "filldir"), 1);
	assert_int_equal(ENTRY_IN("common_interrupt", FRED, "exc_page_fault", FRED), 1);
	assert_int_equal(ENTRY_IN("exc_nmi", FRED, "filldir"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fault_is_no_interrupt),
		cmocka_unit_test(an_interrupt_ends_at_its_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
