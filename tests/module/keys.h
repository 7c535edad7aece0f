/* SPDX-License-Identifier: GPL-2.0 */
/* Keys as a probe makes them, for the tests of the tables and the store. */
#ifndef LOCKMON_TESTS_KEYS_H
#define LOCKMON_TESTS_KEYS_H

#include "control/table.h"

#define DEPTH 8

/* A row with room for its key's frames and extra part. */
union row_buffer {
	struct lm_table_row row;
	u8 bytes[sizeof(struct lm_table_row) + DEPTH * sizeof(struct lm_frame) +
		 sizeof(struct lm_key_extra)];
};

/* A mutex at the address @lock, whose @depth frames count up from @path. */
static inline struct lm_key *make_key(union row_buffer *buffer, u64 lock, u64 cgroup, u32 path,
				      unsigned int depth)
{
	struct lm_key *key = &buffer->row.key;

	memset(buffer, 0, sizeof(*buffer));
	key->type = LOCKMON_TYPE_MUTEX;
	key->lock_kind = LM_LOCK_ADDRESS;
	key->lock = lock;
	key->cgroup = cgroup;
	for (unsigned int i = 0; i < depth; i++)
		key->frames[i].value = path + i;
	lm_key_set_depth(key, depth);
	return key;
}

#endif /* LOCKMON_TESTS_KEYS_H */
