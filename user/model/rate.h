/* SPDX-License-Identifier: GPL-2.0 */
/* Per-second rates, for top and diff. */
#ifndef LOCKMON_MODEL_RATE_H
#define LOCKMON_MODEL_RATE_H

#include "model/column.h"

double per_second(uint64_t value, uint64_t duration);
/* The size of @rate, without its sign: "0.25", "1204", "13.64 ms". Returns @buffer. */
const char *rate_text(char buffer[TEXT_SIZE], double rate, enum unit unit);
/* "total/s", or just the name of a column that has no rate. Returns @buffer. */
const char *rate_heading(char buffer[TEXT_SIZE], enum column column);

#endif
