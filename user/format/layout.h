/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout that dump's table, diff's table and top share: figures on the left, then
 * names, which can be of any length, and stacks underneath.
 */
#ifndef LOCKMON_FORMAT_LAYOUT_H
#define LOCKMON_FORMAT_LAYOUT_H

#include "model/view.h"

/* The space before each name. */
#define LAYOUT_GAP 2
/* What a report prints after the last frame of a stack that was cut short. */
#define TRUNCATED_TEXT "... (the stack was cut short; a larger --max-stack keeps more)"

/* The columns of a table. @widths are those of @names, in the same order. */
struct layout {
	struct column_list figures;
	struct dim_list names;
	int widths[DIM_COUNT];
};

/* A row's cell for one dimension, such as "bash" and " (812)". */
struct cell {
	const char *name;
	char suffix[TEXT_SIZE + 4];
	char buffer[TEXT_SIZE];		/* @name may point here */
};

/* With a NULL @row, it is the heading. */
void cell_fill(struct cell *cell, const struct row *row, enum dim dim);

/* Sets up the name columns for a view grouped by @by: the type, then all of @by but stacks. */
void layout_init(struct layout *layout, const struct dim_list *by);
/* Sets up exactly these name columns. */
void layout_init_names(struct layout *layout, const struct dim_list *names);
/* Widens the names' columns to fit @row, up to @limit each. */
void layout_measure(struct layout *layout, const struct row *row, int limit);
/* The same, with a limit that keeps one long name from pushing every other row apart. */
void layout_measure_for_text(struct layout *layout, const struct row *row);

/* Ends a line of text with @row's names or, if it is NULL, with their headings. */
void layout_print_names(FILE *out, const struct layout *layout, const struct row *row);
/* A frame on each line, after @indent spaces. */
void layout_print_frames(FILE *out, int indent, const struct stack *stack);
/* Each stack that @key has, under its title. */
void layout_print_stacks(FILE *out, const struct row_key *key);
/* Says so if only @shown of @count rows were printed. */
void layout_print_limit(FILE *out, size_t shown, size_t count);

#endif
