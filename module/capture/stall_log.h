/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture's stalls, in a fixed amount of memory. Long waits for one lock that overlap in time
 * make one stall. When the log is full, a stall that is short for its age makes way. Blocked
 * waits get at most half of the log, since a dead disk can make any number that never end.
 *
 * Process context. The watchdog's worker owns the log, and its mutex guards it. The log has its
 * own labels, since a stuck CPU can hold up the fold.
 */
#ifndef LM_CAPTURE_STALL_LOG_H
#define LM_CAPTURE_STALL_LOG_H

#include "capture/resolve.h"
#include "probe/state.h"
#include "scan/found.h"

/* A holder or a culprit; see LOCKMON_R_HOLDER. @object is of the lock that it waits for. */
struct lm_stall_party {
	struct lm_label_key *key;
	struct lm_lock_object object;
};

/**
 * struct lm_stall - one record
 * @info: what readers are told. Its id is 0 while the record is free.
 * @identity: see struct lm_long_wait
 * @created: the check in which the record was made
 * @is_counted: it added to the log's count as it was made
 * @last_open: the last check that found one of its waits in progress
 * @waiter: the longest wait
 * @object: what the lock belongs to
 * @inspected: when its holder was last looked for, or 0
 * @has_holder: @holder and @culprit are filled in
 * @holder_lead: for how much longer this holder was seen than others
 * @stack_lead: the same, for its stack
 * @holder: who held the lock
 * @culprit: who was at the end of the chain
 * @is_long: it has lasted for LOCKMON_LONG_STALL_NS
 * @is_printed: the kernel's log has been told
 */
struct lm_stall {
	struct lockmon_stall info;
	unsigned long identity;
	u64 created;
	bool is_counted;
	u64 last_open;
	struct lm_label_key *waiter;
	struct lm_lock_object object;
	u64 inspected;
	bool has_holder;
	u64 holder_lead;
	u64 stack_lead;
	struct lm_stall_party holder;
	struct lm_stall_party culprit;
	bool is_long;
	bool is_printed;
};

/**
 * struct lm_long_wait - a wait that has passed the threshold
 * @waiter: a copy of its slot
 * @identity: stands for its lock or, if it is a blocked wait, for itself
 * @is_blocked: it is a blocked wait
 * @began: when it did, or when the spinning before it did
 * @until: when it ended, or the present
 * @is_open: it is still in progress
 * @is_counted: it is not just the rest of a long spin, which counts for both
 * @own_time: its length, less such a spin
 * @is_new: the last check did not see it past the threshold
 * @new_time: the time that the last check did not see
 */
struct lm_long_wait {
	const struct lm_waiter *waiter;
	unsigned long identity;
	bool is_blocked;
	u64 began;
	u64 until;
	bool is_open;
	bool is_counted;
	u64 own_time;
	bool is_new;
	u64 new_time;
};

#define LM_EPISODE_BITS 8

/* Just enough of a stall to count it only once, even if the log has no room for it. */
struct lm_episode {
	unsigned long identity;
	u64 until;
};

/**
 * struct lm_stall_log - the log
 * @state: whose waits these are
 * @count: how many stalls there have been. It may be read without the mutex.
 * @begun: how many more the present check has found
 * @has_news: a stall has begun, grown long or ended since this was cleared
 * @stalls: the records
 * @episodes: by a hash of their identity
 * @resolver: has the records' labels
 * @raw_key: room for a key that is to be resolved
 * @spare_key: room for the result. It may be swapped with any record's.
 * @keys: the memory for all the keys
 */
struct lm_stall_log {
	const struct lm_probe_state *state;
	u64 count;
	unsigned int begun;
	bool has_news;
	struct lm_stall stalls[LOCKMON_MAX_STALLS];
	struct lm_episode episodes[BIT(LM_EPISODE_BITS)];
	struct lm_resolver resolver;
	struct lm_key *raw_key;
	struct lm_label_key *spare_key;
	u64 keys[];
};

/* Returns the record in use after @stall, the first if @stall is NULL, or NULL at the end. */
struct lm_stall *lm_stall_next(struct lm_stall_log *log, struct lm_stall *stall);

#define lm_for_each_stall(stall, log) \
	for ((stall) = NULL; ((stall) = lm_stall_next(log, stall));)

/* Returns the most memory that a log takes. */
size_t lm_stall_log_size(const struct lm_probe_state *state);
/* Free it with lm_stall_log_free(), which also accepts NULL. */
struct lm_stall_log *lm_stall_log_alloc(const struct lm_probe_state *state);
void lm_stall_log_free(struct lm_stall_log *log);

/* The check at @now calls the first for each long wait since the last check, and then the second. */
void lm_stall_log_add(struct lm_stall_log *log, const struct lm_long_wait *wait, u64 now);
void lm_stall_log_finish(struct lm_stall_log *log, u64 now);

static inline const struct lm_key *lm_stall_key(const struct lm_stall *stall)
{
	return &stall->waiter->labels;
}

static inline bool lm_stall_is_blocked(const struct lm_stall *stall)
{
	return LOCKMON_BLOCKED_TYPES & BIT(lm_stall_key(stall)->type);
}

#endif /* LM_CAPTURE_STALL_LOG_H */
