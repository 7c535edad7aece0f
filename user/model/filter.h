/* SPDX-License-Identifier: GPL-2.0 */
/* Which waits count. Items of one filter are ORed, and filters are ANDed. */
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

/* Zero lets all through. */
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

/* Adds the list that a user typed after a flag. They record an error and return -1. */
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
/* The dimensions that it takes to apply those of @which that are in use. */
uint32_t filter_dims(const struct filter *filter, uint32_t which);
/* As flags, interned; NULL if there are none. Lock addresses are left out. */
const char *filter_text(const struct filter *filter);
/* Of filters that were applied one after the other. Either may be NULL. */
const char *filter_texts_join(const char *earlier, const char *later);

/* True for @ancestor itself, too. */
bool cgroup_contains(const char *ancestor, const char *cgroup);

/*
 * Takes out of @snapshot the waits that fail one of the filters @which, and adds them to
 * snapshot->left_out. The snapshot must have the dimensions that those filters need.
 */
void filter_apply(const struct filter *filter, uint32_t which, struct snapshot *snapshot);

/* Fails if an item of the filters @which occurs in none of the @count @snapshots. */
int filter_check_names(const struct filter *filter, uint32_t which,
		       const struct snapshot *snapshots, size_t count);

#endif
