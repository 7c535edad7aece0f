/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up the locks that -L and -J name on this host. An unknown name is an error. */
#ifndef LOCKMON_QUERY_LOCK_TERMS_H
#define LOCKMON_QUERY_LOCK_TERMS_H

#include "query/session.h"

/* Where a filter can be applied. SITE_NONE means that it names something unknown. */
enum filter_site {
	SITE_NONE = -1,
	SITE_KERNEL,
	SITE_TOOL,
};

/*
 * Returns SITE_KERNEL and sets @spec's ranges and classes if the module can filter by every
 * term. One term that it cannot handle moves the whole filter to the tool. SITE_NONE comes
 * with an error.
 */
enum filter_site locks_resolve(struct session *session, const struct string_list *terms,
			       struct capture_spec *spec);

/* Sets @spec's delays from -J. Returns 0, or -1 with an error. */
int delays_resolve(struct session *session, const struct capture_settings *settings,
		   struct capture_spec *spec);

/*
 * Whether to ask the module for ids in place of addresses. The tool may have to match @terms
 * against rows, so those must have the kind that @terms use. If they use neither, it is @preferred.
 */
bool locks_want_ids(const struct string_list *terms, bool preferred);

#endif
