/* SPDX-License-Identifier: GPL-2.0 */
/* A full screen and a keyboard. All use of curses is behind this. */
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
/* Takes the screen. Returns 0, or -1 with an error. */
int terminal_open(void);
/* Gives it back as it was. */
void terminal_close(void);

/* The next key, without waiting for one. */
int terminal_key(void);

int terminal_height(void);
int terminal_width(void);

/*
 * A picture is drawn between these two, from the top down and from left to
 * right: each piece of text wipes whatever lies after it.
 */
void terminal_begin(void);
void terminal_show(void);

/* Inert @text in at most @width columns, with '~' last if it was cut. */
void terminal_put(int y, int x, int width, const char *text);
/* For text that is there already. */
void terminal_tint(int y, int x, int width, enum tone tone);

#endif
