/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The key of a row. It is a string of 64-bit words with no undefined bytes, so that it
 * can be hashed and compared as a whole. It consists of a struct lm_key, its frames
 * padded to a word, and, if the capture keeps more dimensions, a struct lm_key_extra.
 *
 * A struct lm_key holds addresses and ids, as probes find them. The fold turns it into a
 * struct lm_label_key, which has the same layout but holds label numbers.
 *
 * Any context. These functions touch only the keys that the caller gives them.
 */
#ifndef LM_UTIL_KEY_H
#define LM_UTIL_KEY_H

#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "compat/stack.h"
#include "uapi/lockmon.h"

/* A capture that keeps no stacks still saves this many frames, to name a lock by its caller. */
#define LM_NAMING_DEPTH 5
/* The type of a sleep is decided from this many frames, which every capture of sleeps saves. */
#define LM_SLEEP_DEPTH 12
/* Probes give every sleep the type BLOCKED_MISC, and the fold finds its true type. */
#define LM_PROBE_TYPES (LOCKMON_TYPE_BLOCKED_MISC + 1)
#define LM_EXTRA_DIMS (LOCKMON_DIM_ALL & ~LOCKMON_DEFAULT_DIMS)

/* What struct lm_key's @lock holds. */
enum lm_lock_kind {
	LM_LOCK_NONE,
	LM_LOCK_LABELS,		/* in a struct lm_label_key: see lm_key_set_labels() */
	LM_LOCK_CLASS,		/* a cache, or 0 if it is not known; @lock_offset is the class */
	LM_LOCK_SLAB,		/* a cache, with @lock_offset */
	LM_LOCK_ADDRESS,	/* the address, to be named when it is folded */
	LM_LOCK_ALLOCATED,	/* nothing; @lock_offset is its place in its cache line */
};

struct lm_key {
	u8 type;
	u8 detail;
	u8 depth;
	u8 lock_kind;
	u16 lock_offset;
	u16 words;
	u64 lock;
	u64 cgroup;
	struct lm_frame frames[];
};

/* Who held a lock. @cgroup is 0 unless it is wanted, and @workqueue is empty but for a kworker. */
struct lm_holder {
	struct lockmon_actor actor;
	u64 cgroup;
	char workqueue[LOCKMON_WORKQUEUE_LEN];
};

/*
 * The optional dimensions. A probe's key has only the words of this that its capture needs,
 * packed together, and the fold unpacks them; see probe/dims.h.
 */
struct lm_key_extra {
	u64 address;
	u32 place_id;
	u32 place;
	struct lockmon_actor task;
	u32 cpu;
	u32 ustack;
	struct lockmon_actor process;
	u32 holder_state;
	u32 holder_depth;
	/* These stay last, since most keys end before the holder's workqueue. */
	struct lm_holder holder;
	struct lm_frame holder_frames[LOCKMON_HOLDER_DEPTH] __aligned(sizeof(u64));
};

/**
 * struct lm_saved_dims - what a waiter saves as its wait begins, for its key's extra part
 * @process_id: for a task
 * @process_comm: for a task, if the capture keeps processes
 * @place_id: the process that the lock belongs to, if known and wanted
 * @ustack: its user stack, or 0
 */
struct lm_saved_dims {
	u32 process_id;
	char process_comm[LOCKMON_COMM_LEN];
	u32 place_id;
	u32 ustack;
};

/* This is enough for any key. */
#define LM_KEY_MAX_SIZE \
	(sizeof(struct lm_key) + LOCKMON_MAX_DEPTH * sizeof(struct lm_frame) + sizeof(struct lm_key_extra))

static inline unsigned int lm_key_stack_words(unsigned int depth)
{
	return DIV_ROUND_UP(sizeof(struct lm_key) + depth * sizeof(struct lm_frame), sizeof(u64));
}

/* Returns a size that is enough for any key with @dims and up to @depth frames. */
static inline size_t lm_key_max_size(u32 dims, unsigned int depth)
{
	return lm_key_stack_words(depth) * sizeof(u64) +
	       (dims & LM_EXTRA_DIMS ? sizeof(struct lm_key_extra) : 0);
}

static inline size_t lm_key_size(const struct lm_key *key)
{
	return key->words * sizeof(u64);
}

/* Ends @key after its first @depth frames. */
static inline void lm_key_set_depth(struct lm_key *key, unsigned int depth)
{
	if (depth * sizeof(struct lm_frame) % sizeof(u64))
		key->frames[depth].value = 0;
	key->depth = depth;
	key->words = lm_key_stack_words(depth);
}

/* Where @key's extra part is, or would go. */
static inline struct lm_key_extra *lm_key_extra_slot(const struct lm_key *key)
{
	return (struct lm_key_extra *)((u64 *)key + lm_key_stack_words(key->depth));
}

static inline struct lm_key_extra *lm_key_extra(const struct lm_key *key)
{
	return key->words > lm_key_stack_words(key->depth) ? lm_key_extra_slot(key) : NULL;
}

/* Ends a @key whose extra part is not packed, after the holder's stack if it has one. */
static inline void lm_key_end_extra(struct lm_key *key)
{
	size_t size = lm_key_extra_slot(key)->holder_depth ? sizeof(struct lm_key_extra) :
		      offsetof(struct lm_key_extra, holder_frames);

	key->words = lm_key_stack_words(key->depth) + size / sizeof(u64);
}

/* Sets the labels of the lock's name and, if the name does not say it, of its slab cache. */
static inline void lm_key_set_labels(struct lm_key *key, u32 lock, u32 cache)
{
	key->lock_kind = LM_LOCK_LABELS;
	key->lock_offset = 0;
	key->lock = (u64)cache << 32 | lock;
}

static inline u32 lm_key_lock_label(const struct lm_key *key)
{
	return (u32)key->lock;
}

static inline u32 lm_key_cache_label(const struct lm_key *key)
{
	return key->lock >> 32;
}

/*
 * Whether a probe's @key is for sleeps whose stacks, and so whose types, were given up. They
 * can be counted only by a capture whose @types are all that there are.
 */
static inline bool lm_key_is_undecidable(const struct lm_key *key, u32 types)
{
	return key->type == LOCKMON_TYPE_BLOCKED_MISC && key->detail == LOCKMON_DETAIL_TYPE &&
	       ~types & (BIT(LOCKMON_TYPE_COUNT) - 1);
}

/*
 * Copies to @coarse the parts of @key that @detail keeps. It needs no room for frames, and may be
 * @key itself.
 */
static inline void lm_key_coarsen(struct lm_key *coarse, const struct lm_key *key,
				  enum lockmon_detail detail)
{
	bool lock = detail <= LOCKMON_DETAIL_LOCK;

	coarse->type = key->type;
	coarse->detail = detail;
	coarse->lock_kind = lock ? key->lock_kind : LM_LOCK_NONE;
	coarse->lock_offset = lock ? key->lock_offset : 0;
	coarse->lock = lock ? key->lock : 0;
	/* There must be only one coarse row for a name, whichever caches its locks are in. */
	if (key->lock_kind == LM_LOCK_LABELS)
		lm_key_set_labels(coarse, lm_key_lock_label(coarse), 0);
	coarse->cgroup = detail == LOCKMON_DETAIL_CGROUP ? key->cgroup : 0;
	lm_key_set_depth(coarse, 0);
}

#define LM_KEY_HEAD_WORDS (sizeof(struct lm_key) / sizeof(u64))

static __always_inline u32 lm_key_hash(const struct lm_key *key)
{
	const u64 *word = (const u64 *)key, *rest = word + LM_KEY_HEAD_WORDS - 1;
	u64 hash = rol64(rol64(word[0], 11) + key->lock, 11) + key->cgroup;
	unsigned long i;

	for (i = key->words - LM_KEY_HEAD_WORDS; i; i--)
		hash = rol64(hash, 11) ^ rest[i];
	return (hash ^ hash >> 32) * GOLDEN_RATIO_64 >> 32;
}

static __always_inline bool lm_key_equal(const struct lm_key *a, const struct lm_key *b)
{
	const u64 *left = (const u64 *)a + LM_KEY_HEAD_WORDS - 1;
	const u64 *right = (const u64 *)b + LM_KEY_HEAD_WORDS - 1;
	unsigned long i;

	/* The first word holds the length. */
	if (*(const u64 *)a != *(const u64 *)b || a->lock != b->lock || a->cgroup != b->cgroup)
		return false;
	for (i = a->words - LM_KEY_HEAD_WORDS; i; i--)
		if (unlikely(left[i] != right[i]))
			return false;
	return true;
}

#endif /* LM_UTIL_KEY_H */
