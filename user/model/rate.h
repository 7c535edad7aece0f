/* SPDX-License-Identifier: GPL-2.0 */
/* Figures for each second of a capture. */
#ifndef LOCKMON_MODEL_RATE_H
#define LOCKMON_MODEL_RATE_H

#include "model/column.h"

/* True of a figure that grows with the length of a capture. */
bool column_accrues(enum column column);

double per_second(uint64_t value, uint64_t duration);
/* The size of @rate, without its sign: "0.25", "1204", "13.64 ms". Returns @buffer. */
const char *rate_text(char buffer[TEXT_SIZE], double rate, enum unit unit);

#endif
