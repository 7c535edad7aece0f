// SPDX-License-Identifier: GPL-2.0
#define NAMED(what) visitor_x_##what
#define VISITS 3
#define FRAME_BYTES 16

#include "visitor.h"
