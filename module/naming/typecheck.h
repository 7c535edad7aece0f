/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Proofs that a slab object is of a given type, from facts that hold inside any
 * such object and, short of a wild coincidence, in no other. They do what a
 * cache's name cannot, when caches are merged or the object came from kmalloc().
 *
 * Safe in probes. The caller has checked that @object has room for the type.
 */
#ifndef LM_NAMING_TYPECHECK_H
#define LM_NAMING_TYPECHECK_H

#include <linux/fs.h>

#include "naming/slab.h"

static __always_inline bool lm_is_inode(struct lm_object object)
{
	const struct inode *inode = (const struct inode *)object.start;

	return inode->i_data.host == inode;
}

/* For an object that has proved to be an inode. */
bool lm_is_socket_inode(struct lm_object object);
bool lm_is_dentry(struct lm_object object);
bool lm_is_file(struct lm_object object);
bool lm_is_seq_file(struct lm_object object);
bool lm_is_files(struct lm_object object);
bool lm_is_fs(struct lm_object object);
bool lm_is_super_block(struct lm_object object);
bool lm_is_pipe(struct lm_object object);
bool lm_is_mm(struct lm_object object);
bool lm_is_memcg_node(struct lm_object object);
bool lm_is_task(struct lm_object object);
bool lm_is_signal(struct lm_object object);
bool lm_is_sock(struct lm_object object);
bool lm_is_unix_sock(struct lm_object object);
bool lm_is_tcp_sock(struct lm_object object);
bool lm_is_journal(struct lm_object object);

#endif /* LM_NAMING_TYPECHECK_H */
