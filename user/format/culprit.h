/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the culprits of the waits in progress, for the reports that mention them. */
#ifndef LOCKMON_FORMAT_CULPRIT_H
#define LOCKMON_FORMAT_CULPRIT_H

#include <jansson.h>

#include "model/culprit.h"
#include "model/view.h"

/* These return text that the caller frees. */

/* Such as "inode.i_rwsem" or "mmap_lock of process 812 (java)". */
char *waiter_lock_text(const struct waiter *waiter);
/* Such as "Culprit: dd (812), blocked in ext4_sync_file, cgroup /a: 60 tasks wait behind it...". */
char *culprit_line(const struct culprit *culprit);

/* The start of that line, for a culprit that is a task. It needs no list of victims. */
void culprit_put(FILE *out, const struct culprit *culprit);
json_t *culprit_json(const struct culprit *culprit, const struct view_spec *spec);

/* Says how many tasks are stuck, and who the worst culprits are, if any task is. */
void stuck_print(FILE *out, const struct snapshot *snapshot);
size_t stuck_count(const struct snapshot *snapshot);
/* Has the culprits that are tasks. */
json_t *culprits_json(const struct culprits *culprits, const struct view_spec *spec);

#endif
