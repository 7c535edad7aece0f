/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a comparison. The caller checks the stream for errors. */
#ifndef LOCKMON_FORMAT_DIFF_H
#define LOCKMON_FORMAT_DIFF_H

#include "format/format.h"
#include "model/comparison.h"

void diff_print_table(FILE *out, const struct comparison *comparison, const struct style *style);
void diff_print_json(FILE *out, const struct comparison *comparison);

#endif
