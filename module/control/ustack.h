/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocates and reads the pool of user-stack copies. Process context. The probe state
 * owns the pool, and the caller allows only one reader at a time.
 */
#ifndef LM_CONTROL_USTACK_H
#define LM_CONTROL_USTACK_H

#include "compat/user.h"
#include "probe/ustack.h"

size_t lm_ustack_pool_size(void);
struct lm_ustack_pool *lm_ustack_pool_alloc(void);
void lm_ustack_pool_free(struct lm_ustack_pool *ustacks);

/* A copy that is ready belongs to the reader, until it calls lm_ustack_recycle(). */
bool lm_ustack_is_ready(struct lm_ustack *ustack);

#endif /* LM_CONTROL_USTACK_H */
