/* SPDX-License-Identifier: GPL-2.0 */
/* The whole picture: a summary, one of the panes, and a line of keys. */
#ifndef LOCKMON_TOP_SCREEN_H
#define LOCKMON_TOP_SCREEN_H

#include "top/state.h"

/* The terminal must be open. Sets top->page, and brings the scrolls into bounds. */
void top_draw(struct top *top);

#endif
