// SPDX-License-Identifier: GPL-2.0
/* The main loop of "lockmon top": passes each interval and key press to the screen. */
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

/* A signal that arrives just before poll() does not interrupt it, so poll with a timeout. */
#define IDLE_MS		500

static atomic_bool signalled;

static void on_signal(int number)
{
	signalled = true;
}

/* Catch the signals that end the program, so that it can restore the terminal first. */
static void catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
}

/* Handles every pending key. Returns false if it is time to quit. */
static bool handle_keys(struct top *top)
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

/* top_update() rebuilds the lists from the snapshot, so they need not be marked as in use. */
static void collect_garbage(struct top *top, const struct live *live)
{
	struct intern_gc gc = {};

	gc_keep_snapshot(&gc, &top->snapshot);
	gc_keep_row(&gc, &top->chosen);
	gc_keep_stalls(&gc, &(struct stalls){ .items = &top->stall, .count = 1 });
	live_gc(live, &gc);
	top_update(top);
}

/*
 * Waits for a key or the end of an interval. Returns false if it is time to quit. If the
 * capture fails, this closes it, and the screen keeps the last figures and shows the error.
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
		while (await_change(top, &live) && handle_keys(top));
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
