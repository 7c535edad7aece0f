// SPDX-License-Identifier: GPL-2.0
#include "probe/naming/slab.h"

struct lm_slab_layout lm_slab_layout __read_mostly;
