// SPDX-License-Identifier: GPL-2.0
#include "probe/context.h"

DEFINE_PER_CPU(unsigned int, lm_trap_depth);
