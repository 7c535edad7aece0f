/* SPDX-License-Identifier: GPL-2.0 */
/* Draws the whole screen: a summary, one of the panes, and a line of key hints. */
#ifndef LOCKMON_TOP_SCREEN_H
#define LOCKMON_TOP_SCREEN_H

#include "top/state.h"

/* The terminal must be open. This also sets top->page, and clamps the scroll positions. */
void top_draw(struct top *top);

#endif
