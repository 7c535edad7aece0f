// SPDX-License-Identifier: GPL-2.0
#define NAMED(what) visitor_y_##what
#define VISITS 5
#define FRAME_BYTES 80

#include "visitor.h"
