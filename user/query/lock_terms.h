/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the locks that -L and -J name. A name that is no lock's is an error. */
#ifndef LOCKMON_QUERY_LOCK_TERMS_H
#define LOCKMON_QUERY_LOCK_TERMS_H

#include "query/session.h"

/* Where a filter can run. SITE_NONE comes with an error: it names something unknown. */
enum filter_site {
	SITE_NONE = -1,
	SITE_KERNEL,
	SITE_TOOL,
};

/* Sets @spec's ranges and classes, but only if the kernel can filter by every term. */
enum filter_site locks_resolve(struct session *session, const struct string_list *terms,
			 struct capture_spec *spec);

int delays_resolve(struct session *session, const struct capture_settings *settings,
		   struct capture_spec *spec);

#endif
