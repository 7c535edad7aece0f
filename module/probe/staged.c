// SPDX-License-Identifier: GPL-2.0
#include "probe/staged.h"

struct lm_staged lm_staged;
