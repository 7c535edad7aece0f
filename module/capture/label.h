/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names in a capture's store. Each is kept once, as a label, and rows refer to it by
 * number. A name is looked up while the thing that it names exists, and stays valid after
 * that has gone.
 *
 * Process context. The store owns its labels, and the fold's mutex guards them.
 */
#ifndef LM_CAPTURE_LABEL_H
#define LM_CAPTURE_LABEL_H

#include <linux/hashtable.h>
#include <linux/idr.h>

#include "naming/sleep.h"
#include "uapi/lockmon.h"

/* What a label names. @value is an address, an id or a hash, depending on @kind. */
struct lm_subject {
	u64 value;
	enum lockmon_label_kind kind;
	bool is_alias;
	bool is_inner;	/* as in LOCKMON_L_INNER */
};

struct lm_label {
	struct hlist_node node;
	struct lm_subject subject;
	u32 id;
	u32 offset;		/* as in LOCKMON_L_OFFSET */
	u32 generation;		/* the last one in which the name was known to be right */
	u32 read;		/* the last read that it was sent in */
	bool used;
	u8 frame;		/* for a frame: enum lm_frame_kind */
	struct lm_sleep_hint hint;	/* for a frame, once it has been seen in a sleep */
	bool lost_a_sum;	/* for a path: the store has merged one of its rows into 'other' */
	u64 cgroup;		/* for a path, the id of the last cgroup that had it */
	const char *module;	/* may be empty */
	char text[];
};

struct lm_labels {
	struct idr by_id;
	size_t size;
	u32 generation;
	u32 reads;
	DECLARE_HASHTABLE(by_subject, 11);
};

void lm_labels_init(struct lm_labels *labels);
/* Frees the labels that are not marked as used, and clears the mark on the rest. */
void lm_labels_sweep(struct lm_labels *labels);
void lm_labels_free(struct lm_labels *labels);

/*
 * Call this when addresses may have changed their meaning. lm_label_find() then ignores
 * each label until it is added again.
 */
static inline void lm_labels_expire(struct lm_labels *labels)
{
	labels->generation++;
}

static inline void lm_label_expire(struct lm_label *label)
{
	label->generation--;
}

/* Returns a number for a new read, which no label has as its @read yet. */
static inline u32 lm_labels_next_read(struct lm_labels *labels)
{
	return ++labels->reads ?: ++labels->reads;
}

struct lm_label *lm_label_find(struct lm_labels *labels, struct lm_subject subject);
/* Finds or creates the label with exactly these contents. Returns NULL if memory is short. */
struct lm_label *lm_label_add(struct lm_labels *labels, struct lm_subject subject, const char *text,
			      const char *module, u32 offset);

/* Returns NULL for the id 0, which means unknown. */
static inline struct lm_label *lm_label_by_id(struct lm_labels *labels, u32 id)
{
	return idr_find(&labels->by_id, id);
}

#endif /* LM_CAPTURE_LABEL_H */
