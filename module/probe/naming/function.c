// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "probe/naming/function.h"

struct lm_function lm_functions[LM_FUNCTION_COUNT] __read_mostly;
