/* SPDX-License-Identifier: GPL-2.0 */
/* Sends stalls to systemd's journal, with structured fields and within a rate limit. */
#ifndef LOCKMON_FORMAT_JOURNAL_H
#define LOCKMON_FORMAT_JOURNAL_H

#include "model/view.h"

/* Sends an entry for each of @snapshot's stalls. Returns 0, or -1 with an error. */
int journal_send_stalls(const struct snapshot *snapshot, const struct view_spec *spec);

#endif
