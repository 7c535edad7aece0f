// SPDX-License-Identifier: GPL-2.0
/* "lockmon top": feeds intervals and keys to the screen, until it is told to stop. */
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/query_build.h"
#include "query/files.h"
#include "query/live.h"
#include "top/keys.h"
#include "top/screen.h"
#include "top/terminal.h"
#include "util/error.h"

/* Bounds the delay for a signal that comes just before a sleep. */
#define IDLE_MS		500

static atomic_bool signalled;

static void note_signal(int number)
{
	signalled = true;
}

/* Whatever ends the program must leave the terminal usable. */
static void catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &(struct sigaction){ .sa_handler = note_signal }, NULL);
}

/* Returns whether to go on. */
static bool take_keys(struct top *top)
{
	for (int key = terminal_key(); key != PRESS_NONE; key = terminal_key()) {
		enum reaction reaction = top_press(top, key);

		if (reaction == REACTION_QUIT)
			return false;
		if (reaction == REACTION_UPDATE)
			top_update(top);
	}
	return !signalled;
}

/* The lists on the screen are made again from the snapshot, so they need not be kept. */
static void collect_garbage(struct top *top, const struct live *live)
{
	struct intern_gc gc = {};

	gc_keep_snapshot(&gc, &top->snapshot);
	gc_keep_row(&gc, &top->chosen);
	live_gc(live, &gc);
	top_update(top);
}

/*
 * Returns whether to go on. If the capture fails it is closed, and its last figures stay
 * on the screen, under the reason.
 */
static bool await_change(struct top *top, struct live **live)
{
	struct snapshot snapshot = {};
	enum live_event event;

	if (!*live) {
		poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, IDLE_MS);
		return true;
	}
	if (gc_is_due())
		collect_garbage(top, *live);
	event = live_wait(*live, STDIN_FILENO);
	if (event == LIVE_WOKEN || event == LIVE_ENDED)
		return event == LIVE_WOKEN;
	if (event == LIVE_DUE && !live_take(*live, &snapshot)) {
		top_show(top, &snapshot);
		return true;
	}
	snapshot_release(&snapshot);
	top->fault = xstrdup(error_message());
	live_close(*live);
	*live = NULL;
	return true;
}

/* Closes @live, which is NULL for a file. */
static int run_screen(struct top *top, struct live *live)
{
	int status;

	catch_signals();
	status = terminal_open();
	notices_silence(true);
	if (!status) {
		do
			top_draw(top);
		while (await_change(top, &live) && take_keys(top));
	}
	terminal_close();
	if (live)
		live_close(live);
	return top->fault ? fail("%s", top->fault) : status;
}

static int show_files(struct top *top, const struct query *query)
{
	struct snapshot snapshot = {};

	if (files_merge(query, &snapshot)) {
		snapshot_release(&snapshot);
		return -1;
	}
	top->from_file = true;
	top_show(top, &snapshot);
	return run_screen(top, NULL);
}

static int show_live(struct top *top, const struct query *query)
{
	struct live *live = live_open(query);

	return live ? run_screen(top, live) : -1;
}

int cmd_top(const struct options *options)
{
	struct query query;
	struct top top;
	int status;

	if (query_for_top(&query, options) || terminal_check())
		return -1;
	top_init(&top, &query.view, &query.style.columns);
	status = query.source == SOURCE_FILES ? show_files(&top, &query) : show_live(&top, &query);
	top_release(&top);
	return status;
}
