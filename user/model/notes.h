/* SPDX-License-Identifier: GPL-2.0 */
/* Sentences that tell a report's reader what is missing from it, or inexact. */
#ifndef LOCKMON_MODEL_NOTES_H
#define LOCKMON_MODEL_NOTES_H

#include "model/snapshot.h"
#include "util/list.h"

/* Appends a sentence, which must be inert. */
__printf(2, 3) void notes_add(struct string_list *notes, const char *format, ...);

/* Appends all that there is to say of @snapshot, however it is shown. */
void notes_on_snapshot(struct string_list *notes, const struct snapshot *snapshot);

/*
 * For output that has no place for notes, and already gives lost waits and coverage as
 * figures: prints the notes on how the data was read.
 */
void notes_to_stderr(const struct snapshot *snapshot);

#endif
