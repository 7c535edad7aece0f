// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "top/keys.h"
#include "top/terminal.h"

/* A position beyond any list, but low enough that adding a page cannot overflow. */
#define FAR_END (SIZE_MAX / 2)

static size_t cycle(size_t index, size_t count, bool back)
{
	return count ? (index + (back ? count - 1 : 1)) % count : 0;
}

static enum reaction scroll_to_top(struct top *top)
{
	top->selected = 0;
	top->scroll = 0;
	return REACTION_UPDATE;
}

static enum reaction go_to(struct top *top, enum pane pane)
{
	top->pane = pane;
	top->scroll = 0;
	return REACTION_UPDATE;
}

static enum reaction edit_search(struct top *top, int key)
{
	size_t length = strlen(top->search);

	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		top->typing = false;
	if (key == PRESS_ESCAPE) {
		length = 0;
	} else if (key == PRESS_ERASE) {
		/* Erase all the bytes of the last UTF-8 character. */
		while (length && (top->search[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key < PRESS_UP && length + 1 < sizeof(top->search)) {
		top->search[length++] = (char)key;
	}
	top->search[length] = '\0';
	return scroll_to_top(top);
}

static size_t new_position(size_t position, size_t page, int key)
{
	switch (key) {
	case PRESS_UP:
	case 'k':
		return position - !!position;
	case PRESS_DOWN:
	case 'j':
		return position + 1;
	case PRESS_PAGE_UP:
		return position - MIN(position, page);
	case PRESS_PAGE_DOWN:
		return position + page;
	case PRESS_HOME:
		return 0;
	case PRESS_END:
		return FAR_END;
	default:
		return position;
	}
}

static enum reaction change_sort(struct top *top, bool back)
{
	uint32_t offered = 0;

	for (size_t i = 0; i < top->figures.count; i++)
		offered |= BIT(top->figures.items[i]);
	/* Sorting by share gives the same order as sorting by total. */
	if (offered & BIT(COLUMN_TOTAL))
		offered &= ~BIT(COLUMN_SHARE);
	do
		top->spec.sort = cycle(top->spec.sort, COLUMN_END, back);
	while (!(offered & BIT(top->spec.sort)));
	return scroll_to_top(top);
}

static enum reaction press_in_list(struct top *top, int key)
{
	switch (key) {
	case 'g':
	case 'G':
		top->grouping = cycle(top->grouping, top->grouping_count, key == 'G');
		return scroll_to_top(top);
	case PRESS_ENTER:
		top->tab = TAB_CALLERS;
		return top->list.count ? go_to(top, PANE_ROW) : REACTION_DRAW;
	case PRESS_ESCAPE:
		*top->search = '\0';
		return REACTION_UPDATE;
	default:
		top_select(top, new_position(top->selected, top->page, key));
		return REACTION_DRAW;
	}
}

static enum reaction press_elsewhere(struct top *top, int key)
{
	bool back = key == PRESS_LEFT || key == PRESS_BACK_TAB;

	if (key == PRESS_ESCAPE || key == PRESS_ERASE)
		return go_to(top, PANE_LIST);
	if (top->pane == PANE_ROW && (back || key == PRESS_RIGHT || key == '\t')) {
		top->tab = cycle(top->tab, TAB_COUNT, back);
		return go_to(top, PANE_ROW);
	}
	top->scroll = new_position(top->scroll, top->page, key);
	return REACTION_DRAW;
}

enum reaction top_press(struct top *top, int key)
{
	if (key == PRESS_HANGUP)
		return REACTION_QUIT;
	if (top->typing)
		return edit_search(top, key);
	switch (key) {
	case 'q':
		return REACTION_QUIT;
	case 'p':
	case ' ':
		top->paused = !top->paused && !top->from_file;
		return REACTION_DRAW;
	case 's':
	case 'S':
		return change_sort(top, key == 'S');
	case '/':
		top->typing = true;
		return go_to(top, top->pane == PANE_WAITERS ? PANE_WAITERS : PANE_LIST);
	case 'w':
		return go_to(top, top->pane == PANE_WAITERS ? PANE_LIST : PANE_WAITERS);
	case '?':
	case 'h':
		return go_to(top, top->pane == PANE_HELP ? PANE_LIST : PANE_HELP);
	default:
		return top->pane == PANE_LIST ? press_in_list(top, key) : press_elsewhere(top, key);
	}
}
