/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks that a slab object is a given kernel structure. They are needed when a cache's
 * name does not tell: caches get merged, and many objects come from kmalloc(). Each tests
 * something that holds in every such structure and hardly ever in another, such as a
 * pointer that leads back to the object.
 *
 * Probe context; no locks or references. The caller has made sure that @object is large
 * enough for the structure. A check that does not compile for this kernel returns false.
 */
#ifndef LM_PROBE_NAMING_TYPECHECK_H
#define LM_PROBE_NAMING_TYPECHECK_H

#include "probe/naming/slab.h"

/* This one is only for an object that has passed lm_is_inode(). */
bool lm_is_socket_inode(struct lm_slab_object object);
bool lm_is_dentry(struct lm_slab_object object);
bool lm_is_file(struct lm_slab_object object);
bool lm_is_seq_file(struct lm_slab_object object);
bool lm_is_files(struct lm_slab_object object);
bool lm_is_fs(struct lm_slab_object object);
bool lm_is_super_block(struct lm_slab_object object);
bool lm_is_pipe(struct lm_slab_object object);
bool lm_is_mm(struct lm_slab_object object);
bool lm_is_memcg_node(struct lm_slab_object object);
bool lm_is_task(struct lm_slab_object object);
bool lm_is_signal(struct lm_slab_object object);
bool lm_is_sock(struct lm_slab_object object);
bool lm_is_unix_sock(struct lm_slab_object object);
bool lm_is_tcp_sock(struct lm_slab_object object);
bool lm_is_journal(struct lm_slab_object object);

#endif /* LM_PROBE_NAMING_TYPECHECK_H */
