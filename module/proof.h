/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Proofs that a slab object is of a given type, from facts that hold inside any
 * such object and, short of a wild coincidence, in no other. They do what a
 * cache's name cannot, when caches are merged or the object came from kmalloc().
 *
 * Safe in probes. The caller has checked that @object has room for the type.
 */
#ifndef LM_PROOF_H
#define LM_PROOF_H

#include "slab.h"

bool lm_is_inode(const struct lm_object *object);
bool lm_is_dentry(const struct lm_object *object);
bool lm_is_file(const struct lm_object *object);
bool lm_is_files(const struct lm_object *object);
bool lm_is_fs(const struct lm_object *object);
bool lm_is_super_block(const struct lm_object *object);
bool lm_is_pipe(const struct lm_object *object);
bool lm_is_mm(const struct lm_object *object);
bool lm_is_memcg_node(const struct lm_object *object);
bool lm_is_task(const struct lm_object *object);
bool lm_is_signal(const struct lm_object *object);
bool lm_is_sock(const struct lm_object *object);
bool lm_is_unix_sock(const struct lm_object *object);
bool lm_is_tcp_sock(const struct lm_object *object);
bool lm_is_journal(const struct lm_object *object);

#endif /* LM_PROOF_H */
