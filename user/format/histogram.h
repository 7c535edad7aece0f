/* SPDX-License-Identifier: GPL-2.0 */
/* The lengths of a row's finished waits, drawn as bars of text. */
#ifndef LOCKMON_FORMAT_HISTOGRAM_H
#define LOCKMON_FORMAT_HISTOGRAM_H

#include <stdio.h>

#include "model/tally.h"

/* Indented lines that fit 80 columns; none if there is nothing to draw. */
void histogram_print(FILE *out, const struct tally *tally);

#endif
