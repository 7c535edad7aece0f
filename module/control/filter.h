/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds a filter. Process context. The caller owns the filter, and may add to it only
 * until it hands it to a capture.
 */
#ifndef LM_CONTROL_FILTER_H
#define LM_CONTROL_FILTER_H

#include "probe/filter.h"

/* Returns a filter that accepts every wait, or NULL. */
struct lm_filter *lm_filter_alloc(void);
void lm_filter_free(struct lm_filter *filter);
size_t lm_filter_size(const struct lm_filter *filter);

/* These fail with -ENOENT if there is no such thing, or with -ENOMEM. */
int lm_filter_add_cpu(struct lm_filter *filter, u32 cpu);
/* @id is in the caller's pid namespace. */
int lm_filter_add_process(struct lm_filter *filter, u32 id);
int lm_filter_add_thread(struct lm_filter *filter, u32 id);
/*
 * Call each of these three at most LOCKMON_MAX_TERMS times, and add all classes before
 * any range. A class may also be "&cache", for any lock in that slab cache.
 */
int lm_filter_add_class(struct lm_filter *filter, const char *name);
void lm_filter_add_cgroup(struct lm_filter *filter, u64 id);
void lm_filter_add_range(struct lm_filter *filter, struct lockmon_range range);

/* Makes the cgroup that was added as number @index stand for the one at @subpath below it. */
int lm_filter_set_subpath(struct lm_filter *filter, unsigned int index, const char *subpath);

#endif /* LM_CONTROL_FILTER_H */
