/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the locks that -L and -J name. A name that is no lock's is an error. */
#ifndef LOCKMON_CMD_LOCK_TERMS_H
#define LOCKMON_CMD_LOCK_TERMS_H

#include "cmd/session.h"

/* Who can tell whether a wait is for one of the locks. */
enum judge {
	JUDGE_NOBODY = -1,
	JUDGE_KERNEL,
	JUDGE_VIEW,
};

/* Sets @spec's ranges and classes, but only if the kernel can judge every term. */
enum judge locks_resolve(struct session *session, const struct string_list *terms,
			 struct capture_spec *spec);

int delays_resolve(struct session *session, const struct options *options,
		   struct capture_spec *spec);

#endif
