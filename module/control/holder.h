/* SPDX-License-Identifier: GPL-2.0 */
/* Allocates the rings in which probes note holders. Process context; no lock is needed. */
#ifndef LM_CONTROL_HOLDER_H
#define LM_CONTROL_HOLDER_H

#include "probe/holder.h"

size_t lm_holders_size(bool stacks);
/* Free the result with vfree(). It records task ids as seen in @ns, which must outlive it. */
struct lm_holders *lm_holders_alloc(bool stacks, struct pid_namespace *ns);

#endif /* LM_CONTROL_HOLDER_H */
