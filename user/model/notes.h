/* SPDX-License-Identifier: GPL-2.0 */
/* Sentences that tell a report's reader what is missing from it, or inexact. */
#ifndef LOCKMON_MODEL_NOTES_H
#define LOCKMON_MODEL_NOTES_H

#include "model/snapshot.h"
#include "util/list.h"

/* Appends a copy of a sentence. The arguments must be sanitized. */
__printf(2, 3) void notes_add(struct string_list *notes, const char *format, ...);

/* Appends the notes that apply to @snapshot in any report. */
void notes_on_snapshot(struct string_list *notes, const struct snapshot *snapshot);

/*
 * Prints the notes on skipped data and on files left out of a merge. This is for formats
 * that have no place for notes, but already give lost waits and coverage as numbers.
 */
void notes_to_stderr(const struct snapshot *snapshot);

#endif
