// SPDX-License-Identifier: GPL-2.0
/* Packed numbers come back as they were, and take no more room than is promised. */
#include "../unit/unit.h"
#include "capture/varint.h"

#define COUNT 600

static void numbers_survive_packing(void **state)
{
	for (unsigned int round = 0; round < 2000; round++) {
		u64 numbers[COUNT] = {}, found[COUNT] = {};
		unsigned int spacing = BIT(pick(11));
		u8 packed[LM_PACKED_SIZE(sizeof(numbers))];
		size_t size;

		for (unsigned int i = 0; i < COUNT; i++)
			if (!pick(spacing))
				numbers[i] = round % 2 ? ~0ULL : ~(u64)pick(U32_MAX) >> pick(64);

		size = lm_pack64(packed, numbers, COUNT);
		lm_unpack64(found, packed, size);
		assert_memory_equal(found, numbers, sizeof(numbers));

		memset(found, 0, sizeof(found));
		size = lm_pack32(packed, (u32 *)numbers, 2 * COUNT);
		lm_unpack32((u32 *)found, packed, size);
		assert_memory_equal(found, numbers, sizeof(numbers));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_survive_packing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
