/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a probe's key, with its addresses and ids, into one that is made of labels. This
 * must be done while any module that the key points into is still loaded.
 *
 * Process context. A store owns its resolver, and the fold's mutex guards that. A scan and a
 * log of stalls each have one of their own.
 */
#ifndef LM_CAPTURE_RESOLVE_H
#define LM_CAPTURE_RESOLVE_H

#include "capture/label.h"
#include "naming/cgroup.h"
#include "naming/symbol.h"
#include "util/key.h"

#define LM_KNOWN_TABLES 16

/*
 * A key in which the lock, the cgroup and every frame are label numbers, where a probe's
 * struct lm_key has addresses and ids. The store and the netlink encoder accept only this
 * type, so that the one cannot be passed for the other.
 */
struct lm_label_key {
	struct lm_key labels;
};

struct lm_resolver {
	struct lm_labels labels;
	unsigned int depth;	/* frames to keep; any more only serve to name the wait */
	u32 extra_words;	/* which words the keys have; see lm_dims_words() */
	u32 types;		/* the types that the capture wants */
	/* Recently seen static tables, so that their many locks need only one look-up. */
	struct lockmon_range tables[LM_KNOWN_TABLES];
	unsigned int next_table;
	struct lm_symbol symbol;
	char text[LOCKMON_MAX_PATH];	/* room for a label's text while it is put together */
};

/* @resolver is zeroed. lm_labels_free() frees all that it comes to own. */
void lm_resolver_init(struct lm_resolver *resolver, unsigned int depth, u32 extra_words, u32 types);
/* Call this when a module is loaded or unloaded, after resolving all earlier keys. */
void lm_resolver_expire(struct lm_resolver *resolver);

/* Returns the true type of a probe's @key, which for a sleep may be LM_NOT_A_WAIT. */
enum lockmon_type lm_resolve_type(struct lm_resolver *resolver, const struct lm_key *key);
/*
 * @result must have room for a key as deep as @from, with a whole extra part. Returns false
 * if @from is a sleep that turns out to be no wait, or of a type that is not wanted.
 */
bool lm_resolve(struct lm_resolver *resolver, struct lm_label_key *result,
		const struct lm_key *from);

/* Whether the path that is the label @id still has the cgroup that it was last seen with. */
bool lm_resolver_cgroup_exists(struct lm_resolver *resolver, u32 id);

/* Calls @visit on each label in @label_key, other than 0. */
void lm_visit_labels(struct lm_labels *labels, const struct lm_label_key *label_key,
		     void (*visit)(struct lm_label *label, void *context), void *context);
/* Saves those labels from the next lm_labels_sweep(). */
void lm_mark_labels_used(struct lm_labels *labels, const struct lm_label_key *label_key);

#endif /* LM_CAPTURE_RESOLVE_H */
