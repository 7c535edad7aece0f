/* SPDX-License-Identifier: GPL-2.0 */
/* Allocates the rings in which probes note holders. Process context; no lock is needed. */
#ifndef LM_CONTROL_HOLDER_H
#define LM_CONTROL_HOLDER_H

#include "probe/holder.h"

size_t lm_holders_size(u32 dims);
/* Free the result with vfree(). @form's namespace must outlive it. */
struct lm_holders *lm_holders_alloc(struct lm_holder_form form);

#endif /* LM_CONTROL_HOLDER_H */
