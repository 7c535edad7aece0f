/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of naming a lock that needs only its address or its caller, and so can
 * wait for the fold. The lock may be gone by then. Process context.
 */
#ifndef LM_NAMING_AT_FOLD_H
#define LM_NAMING_AT_FOLD_H

#include "util/key.h"

/* What is known of a lock from its address alone. */
struct lm_site {
	enum lockmon_place place;
	u32 place_id;
	const char *class;	/* or NULL */
	/* For a per-CPU lock, its variable's address, and whether the kernel can name that. */
	unsigned long variable;
	bool variable_has_symbol;
};

void lm_at_fold_init(void);

struct lm_site lm_site_of(unsigned long address);
/* Whether a frame in @function is inside the taking of a lock of @type. */
bool lm_is_locking_code(const char *function, enum lockmon_type type);
/* The class of a lock that nothing else names, going by who took it; or NULL. */
const char *lm_class_by_caller(const char *function, const struct lm_key *key,
			       const struct lm_site *site);
/* The names that these can give, in turn and with repeats; then NULL. */
const char *lm_late_class(unsigned int index);

#endif /* LM_NAMING_AT_FOLD_H */
