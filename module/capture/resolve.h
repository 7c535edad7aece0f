/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a probe's key, with its addresses and ids, to one made of labels. It must be
 * done while the code that the key mentions is still loaded.
 *
 * Process context; the caller serialises.
 */
#ifndef LM_CAPTURE_RESOLVE_H
#define LM_CAPTURE_RESOLVE_H

#include "capture/label.h"
#include "naming/cgroup.h"
#include "naming/symbol.h"
#include "util/key.h"

#define LM_KNOWN_TABLES 16

struct lm_resolver {
	struct lm_labels labels;
	bool keeps_stacks;	/* else frames only serve to name locks */
	bool cgroup_v1;		/* the hierarchy that ids are from */
	/* Large static objects met lately, whose many locks would each need a look-up. */
	struct lockmon_range tables[LM_KNOWN_TABLES];
	unsigned int next_table;
	struct lm_symbol symbol;
	char path[LM_CGROUP_PATH_LEN];
};

/* Call whenever code comes or goes, after resolving all that came before. */
void lm_resolver_expire(struct lm_resolver *resolver);

/* @to has room for @from. */
void lm_resolve(struct lm_resolver *resolver, struct lm_key *to, const struct lm_key *from);

/* Calls @visit on each label in @key, which is made of labels, that is not 0. */
void lm_visit_labels(struct lm_labels *labels, const struct lm_key *key,
		     void (*visit)(struct lm_label *label, void *context), void *context);

#endif /* LM_CAPTURE_RESOLVE_H */
