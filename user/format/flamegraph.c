// SPDX-License-Identifier: GPL-2.0
/* A flame graph, as one self-contained SVG file. It is readable even with scripts disabled. */
#include <inttypes.h>
#include <stdlib.h>

#include "format/flamegraph_page.h"
#include "format/format.h"
#include "format/path.h"
#include "format/quote.h"
#include "format/summary.h"

#define PAGE_WIDTH	(GRAPH_WIDTH + 2 * GRAPH_MARGIN)
#define LINE_HEIGHT	17
#define HEAD_HEIGHT	75
#define KEY_WIDTH	80

/*
 * Frames with less than 1/5000 of the total are left out. That limits the boxes on each
 * level, and so the file's size and the browser's work, however many rows there are.
 */
#define MIN_WIDTH_DIVISOR	5000

static const struct quoting in_xml = { "&<>", { "&amp;", "&lt;", "&gt;" }, NULL };

static const char *const kind_names[STEP_KINDS] = {
	[STEP_GROUP] = "group", [STEP_USER] = "user", [STEP_KERNEL] = "kernel",
	[STEP_LOCK] = "lock", [STEP_HOLDER] = "holder",
};

/* One rectangle. @start is its x position, as the wait time of everything to its left. */
struct box {
	struct step step;
	size_t depth;
	uint64_t start;
	struct amount waits;
};

/* @boxes is in depth-first order, starting with the root. */
struct graph {
	struct box *boxes;
	size_t count;
	size_t levels;
	uint32_t kinds;		/* the kinds of step that were drawn, other than the root */
	uint64_t min_total;
	bool pruned;
};

/* Adds up the paths from @first on that share its step at @depth. Returns their end. */
static const struct path *sum_branch(const struct path *first, const struct path *end,
				     size_t depth, struct amount *sum)
{
	const struct path *path = first;

	for (; path < end; path++) {
		if (depth && !steps_equal(&path->steps[depth - 1], &first->steps[depth - 1]))
			break;
		sum->count = capped_sum(sum->count, path->waits.count);
		sum->total = capped_sum(sum->total, path->waits.total);
	}
	return path;
}

/* Adds @box and all the boxes above it, which come from the paths from @path to @end. */
static void lay_out(struct graph *graph, struct box box, const struct path *path,
		    const struct path *end)
{
	uint64_t start = box.start;

	graph->boxes = grow(graph->boxes, graph->count, sizeof(box));
	graph->boxes[graph->count++] = box;
	graph->levels = MAX(graph->levels, box.depth + 1);

	if (path->length == box.depth)
		path++;
	while (path < end) {
		struct box above = { path->steps[box.depth], box.depth + 1, start, {} };
		const struct path *next = sum_branch(path, end, above.depth, &above.waits);

		if (above.waits.total >= graph->min_total) {
			graph->kinds |= BIT(above.step.kind);
			lay_out(graph, above, path, next);
		} else if (above.waits.total) {
			graph->pruned = true;
		}
		start = capped_sum(start, above.waits.total);
		path = next;
	}
}

static void build_graph(struct graph *graph, const struct view *view)
{
	struct box root = { .step = { "all", STEP_GROUP } };
	const struct path *end;
	struct path_list paths;

	paths_build(&paths, view);
	end = sum_branch(paths.items, paths.items + paths.count, 0, &root.waits);
	graph->min_total = MAX(root.waits.total / MIN_WIDTH_DIVISOR, 1);
	if (root.waits.total)
		lay_out(graph, root, paths.items, end);
	paths_release(&paths);
}

static void print_box(FILE *out, const struct box *box, uint64_t whole, size_t floor)
{
	double share = fraction(box->waits.total, whole);
	char time[TEXT_SIZE];

	fprintf(out, "<svg class=\"%s%s\" x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\"",
		kind_names[box->step.kind], share * GRAPH_WIDTH < LABEL_MIN_WIDTH ? " narrow" : "",
		GRAPH_MARGIN + fraction(box->start, whole) * GRAPH_WIDTH,
		floor - (box->depth + 1) * LINE_HEIGHT, share * GRAPH_WIDTH, LINE_HEIGHT);
	fprintf(out, " data-span=\"%zu %" PRIu64 " %" PRIu64 "\"><title>", box->depth, box->start,
		box->waits.total);
	put_quoted(out, box->step.name, &in_xml);
	fprintf(out, ": %s in %" PRIu64 " wait%s, %.2f%%</title>",
		text_duration(time, box->waits.total), box->waits.count,
		box->waits.count == 1 ? "" : "s", 100 * share);
	fputs("<rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">", out);
	put_quoted(out, box->step.name, &in_xml);
	fputs("</text></svg>\n", out);
}

static void print_text(FILE *out, const char *attributes, int x, size_t y, const char *text)
{
	fprintf(out, "<text %s x=\"%d\" y=\"%zu\">", attributes, x, y);
	put_quoted(out, text, &in_xml);
	fputs("</text>\n", out);
}

static void print_summary(FILE *out, const struct view *view, const struct graph *graph)
{
	char *totals = summary_totals(view), *origin = summary_origin(view->snapshot);

	print_text(out, "class=\"aside\"", GRAPH_MARGIN, 44 + LINE_HEIGHT, origin);
	fprintf(out, "<text class=\"aside\" x=\"%d\" y=\"44\">%s", GRAPH_MARGIN, totals);
	free(origin);
	free(totals);
	if (view->shown < view->table.count)
		fprintf(out, ". Only %zu of %zu rows are drawn", view->shown, view->table.count);
	if (graph->pruned)
		fprintf(out, ". Frames under %g%% are left out", 100.0 / MIN_WIDTH_DIVISOR);
	fputs(".</text>\n", out);
}

static void print_head(FILE *out, const struct view *view, const struct graph *graph)
{
	int x = PAGE_WIDTH - KEY_WIDTH * __builtin_popcount(graph->kinds);

	print_text(out, "id=\"title\"", GRAPH_MARGIN, 24, "Time spent waiting for kernel locks");
	print_summary(out, view, graph);
	for (unsigned int kind = 0; kind < STEP_KINDS; kind++) {
		if (!(graph->kinds & BIT(kind)))
			continue;
		fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"13\" width=\"12\" height=\"12\"/>",
			kind_names[kind], x);
		print_text(out, "class=\"aside\"", x + 17, 24, kind_names[kind]);
		x += KEY_WIDTH;
	}
	print_text(out, "id=\"reset\" class=\"control\"", PAGE_WIDTH - 2 * KEY_WIDTH, 44,
		   "Zoom out");
	print_text(out, "id=\"search\" class=\"control\"", PAGE_WIDTH - KEY_WIDTH, 44, "Search");
	for (size_t i = 0; i < view->notes.count; i++)
		print_text(out, "class=\"note\"", GRAPH_MARGIN, 44 + (i + 2) * LINE_HEIGHT,
			   view->notes.items[i]);
}

int flamegraph_print(FILE *out, const struct view *view, const struct style *style)
{
	struct graph graph = {};
	size_t floor, height;

	build_graph(&graph, view);
	floor = HEAD_HEIGHT + (view->notes.count + graph.levels) * LINE_HEIGHT;
	height = floor + LINE_HEIGHT + GRAPH_MARGIN;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fputs("<svg xmlns=\"http://www.w3.org/2000/svg\"", out);
	fprintf(out, " width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\">\n%s", PAGE_WIDTH, height,
		PAGE_WIDTH, height, flamegraph_style);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	print_head(out, view, &graph);
	fputs("<g id=\"frames\">\n", out);
	for (size_t i = 0; i < graph.count; i++)
		print_box(out, &graph.boxes[i], graph.boxes[0].waits.total, floor);
	fputs("</g>\n", out);
	print_text(out, "id=\"details\"", GRAPH_MARGIN, floor + LINE_HEIGHT,
		   graph.count ? "" : "No time was spent waiting.");
	fprintf(out, "%s</svg>\n", graph.count ? flamegraph_script : "");
	free(graph.boxes);
	return 0;
}
