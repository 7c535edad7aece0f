/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names in a capture's store, each kept once, under a number. A name is taken
 * while the thing that it names exists, and outlives it.
 *
 * Process context; the caller serialises.
 */
#ifndef LM_CAPTURE_LABEL_H
#define LM_CAPTURE_LABEL_H

#include <linux/hashtable.h>
#include <linux/xarray.h>

#include "uapi/lockmon.h"

/* What is named. The meaning of @value follows from @kind. */
struct lm_subject {
	u64 value;
	enum lockmon_label_kind kind;
	bool is_shortcut;
};

struct lm_label {
	struct hlist_node node;
	struct lm_subject subject;
	u32 id;
	u32 offset;		/* the one to report */
	u32 era;		/* when the name was last known to be right */
	u32 read;		/* the last read that it was sent in */
	bool used;
	bool ends_stack;	/* a frame at which an interrupt enters the kernel */
	const char *module;	/* may be empty */
	char text[];
};

struct lm_labels {
	struct xarray by_id;
	size_t size;
	u32 era;
	u32 reads;
	DECLARE_HASHTABLE(by_subject, 11);
};

void lm_labels_init(struct lm_labels *labels);
/* Frees those that are not marked as used, and unmarks the rest. */
void lm_labels_sweep(struct lm_labels *labels);
void lm_labels_free(struct lm_labels *labels);

/* Addresses may now mean something else, so no label is found until it is added again. */
static inline void lm_labels_expire(struct lm_labels *labels)
{
	labels->era++;
}

/* A number for a new read, which no label has yet. */
static inline u32 lm_labels_next_read(struct lm_labels *labels)
{
	return ++labels->reads ?: ++labels->reads;
}

struct lm_label *lm_label_find(struct lm_labels *labels, struct lm_subject subject);
/* Returns the label that says just this, new or not, or NULL if memory is short. */
struct lm_label *lm_label_add(struct lm_labels *labels, struct lm_subject subject, const char *text,
			      const char *module, u32 offset);

/* NULL for 0. */
static inline struct lm_label *lm_label_by_id(struct lm_labels *labels, u32 id)
{
	return xa_load(&labels->by_id, id);
}

#endif /* LM_CAPTURE_LABEL_H */
