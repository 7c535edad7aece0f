/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a query on snapshot files, which may be gzipped; "-" is stdin. These return 0,
 * or -1 with an error. The caller releases the snapshots either way.
 */
#ifndef LOCKMON_QUERY_FILES_H
#define LOCKMON_QUERY_FILES_H

#include "model/comparison.h"
#include "query/query.h"

/* Fills the empty @snapshot with the sum of the files, counting each wait once. */
int files_merge(const struct query *query, struct snapshot *snapshot);

/*
 * Fills the empty @snapshots from the query's two files. If both come from one named
 * capture, the later includes the earlier, so the earlier is subtracted from it.
 */
int files_load_pair(const struct query *query, struct snapshot snapshots[SIDE_COUNT]);

#endif
