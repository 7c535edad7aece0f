/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKMON_TESTS_FUZZ_H
#define LOCKMON_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer calls this with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
