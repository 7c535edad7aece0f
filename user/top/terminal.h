/* SPDX-License-Identifier: GPL-2.0 */
/* Screen and keyboard access. This interface hides all use of curses. */
#ifndef LOCKMON_TOP_TERMINAL_H
#define LOCKMON_TOP_TERMINAL_H

#include "util/util.h"

enum tone {
	TONE_PLAIN,
	TONE_STRONG,
	TONE_FAINT,
	TONE_HEADING,
	TONE_SORTED,
	TONE_SELECTED,
	TONE_WARNING,
	TONE_ALARM,
	TONE_COUNT
};

/* Any other key is the byte that it sends. */
enum press {
	PRESS_NONE = -1,
	PRESS_UP = 256,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_ENTER,
	PRESS_ERASE,
	PRESS_ESCAPE,
	PRESS_BACK_TAB,
	PRESS_HANGUP,		/* the terminal is gone */
	PRESS_IGNORED,
};

/* Fails, with an error, unless standard input and output are a terminal. */
int terminal_check(void);
/* Switches to full-screen mode. Returns 0, or -1 with an error. */
int terminal_open(void);
/* Restores the terminal. */
void terminal_close(void);

/* The next key, without waiting for one. */
int terminal_key(void);

int terminal_height(void);
int terminal_width(void);

/*
 * Draw each screen between these two calls, from top to bottom and left to right. The order
 * matters because terminal_put() erases whatever follows its text.
 */
void terminal_begin(void);
void terminal_show(void);

/* Draws sanitized @text in at most @width columns. If it does not fit, it ends in '~'. */
void terminal_put(int y, int x, int width, const char *text);
/* Sets the colour and attributes of text that has already been drawn. */
void terminal_tint(int y, int x, int width, enum tone tone);

#endif
