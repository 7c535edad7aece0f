// SPDX-License-Identifier: GPL-2.0
#include "format/layout.h"

#include <inttypes.h>
#include <string.h>

#define MAX_NAME_WIDTH	40
#define FRAME_INDENT	8

void cell_fill(struct cell *cell, const struct row *row, enum dim dim)
{
	const struct actor *actor = row ? row_actor(row, dim) : NULL;
	char place[TEXT_SIZE];

	cell->name = row ? row_text(row, dim, cell->buffer) : dim_table[dim].name;
	*cell->suffix = '\0';
	if (actor && actor->id)
		snprintf(cell->suffix, sizeof(cell->suffix), " (%" PRIu32 ")%s", actor->id,
			 actor->probable ? " probably" : "");
	else if (row && dim == DIM_ADDRESS && *row_place(row, place))
		snprintf(cell->suffix, sizeof(cell->suffix), " (%s)", place);
}

static size_t cell_width(const struct cell *cell)
{
	return text_width(cell->name) + strlen(cell->suffix);
}

void layout_init_names(struct layout *layout, const struct dim_list *names)
{
	*layout = (struct layout){ .names = *names };
	layout_measure_for_text(layout, NULL);
}

void layout_init(struct layout *layout, const struct dim_list *by)
{
	struct dim_list names = {};

	dim_list_add(&names, DIM_TYPE);
	for (size_t i = 0; i < by->count; i++) {
		if (dim_table[by->items[i]].kind != DIM_IS_STACK)
			dim_list_add(&names, by->items[i]);
	}
	layout_init_names(layout, &names);
}

void layout_measure(struct layout *layout, const struct row *row, int limit)
{
	struct cell cell;

	for (size_t i = 0; i < layout->names.count; i++) {
		cell_fill(&cell, row, layout->names.items[i]);
		layout->widths[i] = MAX(layout->widths[i],
					(int)MIN(cell_width(&cell), (size_t)limit));
	}
}

void layout_measure_for_text(struct layout *layout, const struct row *row)
{
	layout_measure(layout, row, MAX_NAME_WIDTH);
}

void layout_print_names(FILE *out, const struct layout *layout, const struct row *row)
{
	int padding = 0;
	struct cell cell;

	for (size_t i = 0; i < layout->names.count; i++) {
		cell_fill(&cell, row, layout->names.items[i]);
		fprintf(out, "%*s%s%s", padding + LAYOUT_GAP, "", cell.name, cell.suffix);
		padding = layout->widths[i] -
			  (int)MIN(cell_width(&cell), (size_t)layout->widths[i]);
	}
	putc('\n', out);
}

static void print_indented(FILE *out, int indent, const char *text)
{
	static const char spaces[] = "                                ";

	/* A report can have millions of frames, and fprintf() would dominate its run time. */
	fwrite(spaces, 1, MIN((size_t)indent, sizeof(spaces) - 1), out);
	fputs(text, out);
	putc('\n', out);
}

void layout_print_frames(FILE *out, int indent, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		print_indented(out, indent, stack->frames[i]->text);
	if (stack->truncated)
		print_indented(out, indent, TRUNCATED_TEXT);
}

static void print_stacks(FILE *out, const struct row_key *key, uint32_t dims)
{
	for_each_dim(dim, dims) {
		const struct stack *stack;

		if (dim_table[dim].kind != DIM_IS_STACK)
			continue;
		stack = key_value(key, dim)->stack;
		if (!stack)
			continue;
		if (dim_table[dim].title)
			fprintf(out, "      %s:\n", dim_table[dim].title);
		if (!stack->depth)
			print_indented(out, FRAME_INDENT, "(no stack)");
		layout_print_frames(out, FRAME_INDENT, stack);
	}
}

void layout_print_stacks(FILE *out, const struct row_key *key)
{
	/* The waiter's own stacks come first. */
	print_stacks(out, key, ~BIT(DIM_HOLDER_STACK));
	print_stacks(out, key, BIT(DIM_HOLDER_STACK));
}

void layout_print_limit(FILE *out, size_t shown, size_t count)
{
	if (shown < count)
		fprintf(out, "... %zu of %zu rows; -E 0 shows all\n", shown, count);
}
