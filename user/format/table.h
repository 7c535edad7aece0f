/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of the table, for other reports to share. */
#ifndef LOCKMON_FORMAT_TABLE_H
#define LOCKMON_FORMAT_TABLE_H

#include "model/view.h"

/* A line of totals and origin, and one for each note. */
void table_print_summary(FILE *out, const struct view *view);
/* Each stack that @key has, a frame a line. */
void table_print_stacks(FILE *out, const struct row_key *key);

#endif
