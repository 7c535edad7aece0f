/* SPDX-License-Identifier: GPL-2.0 */
/* Filters choose which waits count. A wait must match at least one item of every filter. */
#ifndef LOCKMON_MODEL_FILTER_H
#define LOCKMON_MODEL_FILTER_H

#include "model/lock_term.h"
#include "model/snapshot.h"

#define FILTER_CPUS	0x01
#define FILTER_TASKS	0x02	/* -p and --tid, which form one filter */
#define FILTER_CGROUPS	0x04
#define FILTER_TYPES	0x08
#define FILTER_LOCKS	0x10
#define FILTER_SYMBOLS	0x20
#define FILTER_MIN_WAIT	0x40
#define FILTER_MUTEX_PART 0x80	/* -Y mutex:spin or mutex:sleep */

/* A zeroed filter passes every wait. It owns its lists, which filter_release() frees. */
struct filter {
	struct id_list cpus;		/* -C */
	struct id_list pids;		/* -p */
	struct id_list tids;		/* --tid */
	struct string_list cgroups;	/* -G, as "/" or "/a/b" */
	struct string_list locks;	/* -L */
	struct string_list symbols;	/* -S */
	uint32_t types;			/* -Y */
	enum part mutex_part;		/* -Y mutex:spin */
	uint64_t min_wait;
};

/*
 * Each parses a flag's list and adds it to @filter. On failure it records an error and
 * returns -1.
 */
int filter_add_cpus(struct filter *filter, const char *list);
int filter_add_pids(struct filter *filter, const char *list);
int filter_add_tids(struct filter *filter, const char *list);
int filter_add_cgroups(struct filter *filter, const char *list);
int filter_add_types(struct filter *filter, const char *list);
int filter_add_locks(struct filter *filter, const char *list);
int filter_add_symbols(struct filter *filter, const char *list);
void filter_release(struct filter *filter);

/* The FILTER_* that are in use. */
uint32_t filter_given(const struct filter *filter);
/* The dimensions needed to apply the filters @which, ignoring those that are not in use. */
uint32_t filter_dims(const struct filter *filter, uint32_t which);
/* The filter as interned command-line text, or NULL if it is empty. Addresses are masked. */
const char *filter_text(const struct filter *filter);
/* Joins the texts of two filters that were applied in turn. Either may be NULL. */
const char *filter_texts_join(const char *earlier, const char *later);

/* True for @ancestor itself, too. */
bool cgroup_contains(const char *ancestor, const char *cgroup);

/*
 * Removes from @snapshot the waits that fail one of the filters @which, and counts them in
 * snapshot->left_out. The snapshot must have the dimensions that those filters need.
 */
void filter_apply(const struct filter *filter, uint32_t which, struct snapshot *snapshot);
/* The same for just the waiters that no capture saw. With a NULL @filter, none passes. */
void filter_found_waiters(const struct filter *filter, uint32_t which, struct snapshot *snapshot);

/* Fails if an item of the filters @which occurs in none of the @count @snapshots. */
int filter_check_names(const struct filter *filter, uint32_t which,
		       const struct snapshot *snapshots, size_t count);

#endif
