// SPDX-License-Identifier: GPL-2.0
#define NCURSES_NOMACROS
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "top/terminal.h"
#include "util/error.h"

#define DEFAULT_COLOR	-1
#define ESCAPE_DELAY_MS	25

/* Each enum tone is also the number of its curses colour pair. */
static const struct {
	attr_t without_color;
	attr_t with_color;
	short foreground;
	short background;
} tones[TONE_COUNT] = {
	[TONE_PLAIN]	= { A_NORMAL, A_NORMAL, DEFAULT_COLOR, DEFAULT_COLOR },
	[TONE_STRONG]	= { A_BOLD, A_BOLD, DEFAULT_COLOR, DEFAULT_COLOR },
	[TONE_FAINT]	= { A_DIM, A_DIM, DEFAULT_COLOR, DEFAULT_COLOR },
	[TONE_HEADING]	= { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_CYAN },
	[TONE_SORTED]	= { A_UNDERLINE | A_BOLD, A_NORMAL, COLOR_BLACK, COLOR_YELLOW },
	[TONE_SELECTED]	= { A_REVERSE, A_REVERSE, DEFAULT_COLOR, DEFAULT_COLOR },
	[TONE_WARNING]	= { A_BOLD, A_NORMAL, COLOR_YELLOW, DEFAULT_COLOR },
	[TONE_ALARM]	= { A_BOLD | A_REVERSE, A_BOLD, COLOR_WHITE, COLOR_RED },
};

static const struct {
	int code;
	enum press press;
} keys[] = {
	{ KEY_UP, PRESS_UP }, { KEY_DOWN, PRESS_DOWN },
	{ KEY_LEFT, PRESS_LEFT }, { KEY_RIGHT, PRESS_RIGHT },
	{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
	{ KEY_HOME, PRESS_HOME }, { KEY_END, PRESS_END },
	{ KEY_ENTER, PRESS_ENTER }, { '\n', PRESS_ENTER },
	{ KEY_BACKSPACE, PRESS_ERASE }, { '\b', PRESS_ERASE }, { 0x7f, PRESS_ERASE },
	{ '\033', PRESS_ESCAPE }, { KEY_BTAB, PRESS_BACK_TAB },
};

static SCREEN *screen;
static bool colored;

int terminal_check(void)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return fail("top needs a terminal; 'lockmon dump -I 1' prints a report each second");
	return 0;
}

int terminal_open(void)
{
	const char *no_color = getenv("NO_COLOR");

	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		terminal_close();
		return fail("cannot draw on a terminal of type '%s'; set TERM",
			    getenv("TERM") ?: "");
	}
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);

	colored = !(no_color && *no_color) && has_colors() && start_color() == OK &&
		  use_default_colors() == OK;
	for (short tone = TONE_PLAIN + 1; colored && tone < TONE_COUNT; tone++)
		init_pair(tone, tones[tone].foreground, tones[tone].background);
	return 0;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
}

int terminal_key(void)
{
	int code = getch();

	if (code == ERR)
		return isatty(STDIN_FILENO) ? PRESS_NONE : PRESS_HANGUP;
	if (code == '\f')
		clearok(curscr, true);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].code == code)
			return keys[i].press;
	return code < KEY_MIN ? code : PRESS_IGNORED;
}

int terminal_height(void)
{
	return LINES;
}

int terminal_width(void)
{
	return COLS;
}

void terminal_begin(void)
{
	erase();
}

void terminal_show(void)
{
	refresh();
}

/* Only curses knows each character's width, so add one at a time until the text overflows. */
void terminal_put(int y, int x, int width, const char *text)
{
	int end = MIN(x + width, COLS), cut = x;

	if (x >= end || move(y, x) == ERR)
		return;
	clrtoeol();
	while (*text) {
		int length = mblen(text, MB_CUR_MAX);
		bool added = addnstr(text, MAX(length, 1)) == OK;

		x = (getcury(stdscr) - y) * COLS + getcurx(stdscr);
		if (!added || x > end) {
			move(y, cut);
			clrtobot();
			addch('~');
			return;
		}
		if (x < end)
			cut = x;
		text += MAX(length, 1);
	}
}

void terminal_tint(int y, int x, int width, enum tone tone)
{
	mvchgat(y, x, width, colored ? tones[tone].with_color : tones[tone].without_color,
		colored ? (short)tone : 0, NULL);
}
