// SPDX-License-Identifier: GPL-2.0
/* "lockmon top": feeds intervals and keys to the screen, until it is told to stop. */
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/live.h"
#include "cmd/source.h"
#include "top/keys.h"
#include "top/screen.h"
#include "top/terminal.h"
#include "util/error.h"

/* What "lockmon start" keeps, unless it is told otherwise. */
#define STARTED_DIMS	(BIT(DIM_LOCK) | BIT(DIM_TYPE) | BIT(DIM_STACK) | BIT(DIM_CGROUP))
/* Tasks times holders would be too many rows, so tasks must be asked for. */
#define OWN_DIMS	(STARTED_DIMS | BIT(DIM_PROCESS) | BIT(DIM_HOLDER))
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

/* Returns 1 to go on, 0 to quit, or -1. */
static int take_keys(struct top *top)
{
	for (int key = terminal_key(); key != PRESS_NONE; key = terminal_key()) {
		enum reaction reaction = top_press(top, key);

		if (reaction == REACTION_QUIT)
			return 0;
		if (reaction == REACTION_UPDATE && top_update(top))
			return -1;
	}
	return !signalled;
}

/* Listings are made anew from the snapshot, so they need not be kept. */
static int gc_around(struct top *top, const struct live *live)
{
	struct intern_gc gc = {};

	gc_keep_snapshot(&gc, &top->snapshot);
	gc_keep_row(&gc, &top->chosen);
	live_gc(live, &gc);
	return top_update(top);
}

/*
 * Returns as take_keys() does. A capture that fails is closed; its last figures
 * stay up, under the reason.
 */
static int await_change(struct top *top, struct live **live)
{
	struct snapshot snapshot = {};
	enum live_event event;

	if (!*live) {
		poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, IDLE_MS);
		return 1;
	}
	if (gc_is_due() && gc_around(top, *live))
		return -1;
	event = live_wait(*live, STDIN_FILENO);
	if (event == LIVE_WOKEN || event == LIVE_ENDED)
		return event == LIVE_WOKEN;
	if (event == LIVE_DUE && !live_take(*live, &snapshot))
		return top_show(top, &snapshot) ?: 1;
	snapshot_release(&snapshot);
	top->fault = xstrdup(error_message());
	live_close(*live);
	*live = NULL;
	return 1;
}

/* Closes @live, which is NULL for a file. */
static int run_screen(struct top *top, struct live *live)
{
	int status;

	catch_signals();
	status = terminal_open() ?: 1;
	notices_silence(true);
	while (status > 0) {
		top_draw(top);
		status = await_change(top, &live);
		if (status > 0)
			status = take_keys(top);
	}
	terminal_close();
	if (live)
		live_close(live);
	return top->fault ? fail("%s", top->fault) : status;
}

static int show_files(struct top *top, const struct options *options)
{
	struct snapshot snapshot = {};

	if (source_add_inputs(&snapshot, options, DIMS_ALL)) {
		snapshot_release(&snapshot);
		return -1;
	}
	top->from_file = true;
	return top_show(top, &snapshot) ?: run_screen(top, NULL);
}

static int show_live(struct top *top, struct options *options)
{
	uint32_t asked = dims_stored_for(options->view.by.set) | filter_dims(&options->filter, ~0U);
	struct live *live;

	options->interval = options->interval ?: NSEC_PER_SEC;
	/* Otherwise the default capture serves, if it runs: it knows of older waits. */
	options->until_signal = !options->capture && (asked & ~STARTED_DIMS);
	live = live_open(options, OWN_DIMS | dims_stored_for(options->view.by.set));
	return live ? run_screen(top, live) : -1;
}

int cmd_top(struct options *options)
{
	struct top top;
	int status;

	if (options->command)
		return fail("top runs no command, which would draw over it; %s",
			    "start that apart, and give its pid to -p");
	if (terminal_check())
		return -1;
	options->list_waiters = true;
	top_init(&top, &options->view, &options->style.columns);
	status = options->inputs.count ? show_files(&top, options) : show_live(&top, options);
	top_release(&top);
	return status;
}
