/* SPDX-License-Identifier: GPL-2.0 */
/* "record --history": adds to the history, sums it up and keeps it within its limit. */
#ifndef LOCKMON_QUERY_HISTORY_SAVE_H
#define LOCKMON_QUERY_HISTORY_SAVE_H

#include "model/snapshot.h"

/*
 * Saves what the history in @directory lacks. @take fills an empty snapshot with all that the
 * capture has seen, and is called once no other writer can be at work. Both return 0, or -1 with
 * an error.
 */
int history_save(const char *directory, uint64_t limit, int (*take)(struct snapshot *snapshot));

#endif
