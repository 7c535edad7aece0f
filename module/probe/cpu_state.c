// SPDX-License-Identifier: GPL-2.0
#include "probe/cpu_state.h"

DEFINE_PER_CPU_ALIGNED(struct lm_cpu_state, lm_cpu_state);
