// SPDX-License-Identifier: GPL-2.0
#include "capture/stall_log.h"
#include "util/locktype.h"
#include "util/memory.h"

#define LABEL_BYTES	SZ_128K
/* A stall is worth its length divided by this plus its age. */
#define YOUTH_NS	(60 * NSEC_PER_SEC)
/* Each record has three keys, and the log has a spare one. */
#define KEYS		(3 * LOCKMON_MAX_STALLS + 1)

static unsigned int depth_for(const struct lm_probe_state *state)
{
	return state->dims & LOCKMON_DIM_STACK ? state->lock_depth : 0;
}

static size_t key_size(const struct lm_probe_state *state)
{
	return lm_key_max_size(LOCKMON_DIM_ALL, depth_for(state));
}

static size_t fixed_size(const struct lm_probe_state *state)
{
	return sizeof(struct lm_stall_log) + KEYS * key_size(state) +
	       lm_key_max_size(LOCKMON_DIM_ALL, LOCKMON_MAX_DEPTH);
}

size_t lm_stall_log_size(const struct lm_probe_state *state)
{
	return fixed_size(state) + LABEL_BYTES;
}

static struct lm_label_key *take_key(u8 **room, size_t size)
{
	*room += size;
	return (struct lm_label_key *)(*room - size);
}

struct lm_stall_log *lm_stall_log_alloc(const struct lm_probe_state *state)
{
	struct lm_stall_log *log = lm_alloc_large(fixed_size(state));
	struct lm_stall *stall;
	u8 *room;

	if (!log)
		return NULL;
	log->state = state;
	lm_resolver_init(&log->resolver, depth_for(state), U32_MAX, LM_ALL_TYPES);
	room = (u8 *)log->keys;
	for (stall = log->stalls; stall < log->stalls + LOCKMON_MAX_STALLS; stall++) {
		stall->waiter = take_key(&room, key_size(state));
		stall->holder.key = take_key(&room, key_size(state));
		stall->culprit.key = take_key(&room, key_size(state));
	}
	log->spare_key = take_key(&room, key_size(state));
	log->raw_key = (struct lm_key *)room;
	return log;
}

void lm_stall_log_free(struct lm_stall_log *log)
{
	if (log)
		lm_labels_free(&log->resolver.labels);
	vfree(log);
}

struct lm_stall *lm_stall_next(struct lm_stall_log *log, struct lm_stall *stall)
{
	for (stall = stall ? stall + 1 : log->stalls; stall < log->stalls + LOCKMON_MAX_STALLS; stall++)
		if (stall->info.id)
			return stall;
	return NULL;
}

static u64 worth(u64 began, u64 until, u64 now)
{
	return div64_u64(until - began, (YOUTH_NS + now - until) >> 20);
}

static u64 worth_of(const struct lm_stall *stall, u64 now)
{
	return worth(stall->info.began,
		     stall->info.flags & LOCKMON_STALL_ONGOING ? now : stall->info.until, now);
}

static struct lm_stall *least_worth(struct lm_stall_log *log, bool only_blocked, u64 now)
{
	struct lm_stall *stall, *least = NULL;
	u64 lowest = U64_MAX;

	lm_for_each_stall(stall, log) {
		if ((!only_blocked || lm_stall_is_blocked(stall)) && worth_of(stall, now) < lowest) {
			lowest = worth_of(stall, now);
			least = stall;
		}
	}
	return least;
}

static bool overlaps(const struct lm_stall *stall, unsigned long identity, u64 began, u64 until)
{
	return stall->identity == identity && until >= stall->info.began && began <= stall->info.until;
}

static struct lm_stall *find(struct lm_stall_log *log, const struct lm_long_wait *wait)
{
	struct lm_stall *stall;

	lm_for_each_stall(stall, log)
		if (overlaps(stall, wait->identity, wait->began, wait->until))
			break;
	return stall;
}

/* Returns NULL if every stall in the log is worth about as much as this one, or more. */
static struct lm_stall *create(struct lm_stall_log *log, const struct lm_long_wait *wait, u64 now)
{
	struct lm_stall *stall = NULL, *each;
	unsigned int blocked = 0;
	bool over_share;

	for (each = log->stalls; each < log->stalls + LOCKMON_MAX_STALLS; each++) {
		if (each->info.id)
			blocked += lm_stall_is_blocked(each);
		else
			stall = stall ?: each;
	}
	over_share = wait->is_blocked && blocked >= LOCKMON_MAX_STALLS / 2;
	if (!stall || over_share) {
		stall = least_worth(log, over_share, now);
		if (worth(wait->began, wait->until, now) <= worth_of(stall, now) / 8 * 9)
			return NULL;
	}
	*stall = (struct lm_stall){
		/* A stall that is dropped and then taken again gets the same id. */
		.info = { wait->began + wait->waiter->actor.id, wait->began, wait->until },
		.identity = wait->identity,
		.created = now,
		.waiter = stall->waiter,
		.holder.key = stall->holder.key,
		.culprit.key = stall->culprit.key,
	};
	log->has_news = true;
	return stall;
}

static void set_waiter(struct lm_stall_log *log, struct lm_stall *stall,
		       const struct lm_waiter *waiter)
{
	struct pid_namespace *ns = log->state->ns;
	const struct task_struct *task = NULL;
	struct lm_key *key = log->raw_key;
	struct lm_key_extra *extra;

	memcpy((u8 *)key, (const u8 *)&waiter->key, lm_key_size(&waiter->key));
	extra = lm_key_extra_slot(key);
	*extra = (struct lm_key_extra){
		.address = waiter->lock, .task = waiter->actor, .cpu = waiter->cpu,
	};
	key->words += sizeof(*extra) / sizeof(u64);
	rcu_read_lock();
	if (waiter->actor.id)
		task = pid_task(find_pid_ns(waiter->actor.id, ns), PIDTYPE_PID);
	if (task)
		lm_actor_of(&extra->process, pid_alive(task) ? task->group_leader : task, ns);
	rcu_read_unlock();
	/* The type can differ from what it seemed, if memory was too short to name a frame then. */
	if (!lm_resolve(&log->resolver, stall->waiter, key)) {
		key->type = LOCKMON_TYPE_UNKNOWN;
		lm_resolve(&log->resolver, stall->waiter, key);
	}
}

/* Returns whether @wait is part of an episode that has been counted. */
static bool extend_episode(struct lm_stall_log *log, const struct lm_long_wait *wait)
{
	struct lm_episode *episode = &log->episodes[hash_long(wait->identity, LM_EPISODE_BITS)];
	bool known = episode->identity == wait->identity && wait->began <= episode->until;

	*episode = (struct lm_episode){
		wait->identity, known ? max(episode->until, wait->until) : wait->until
	};
	return known;
}

void lm_stall_log_add(struct lm_stall_log *log, const struct lm_long_wait *wait, u64 now)
{
	struct lm_stall *stall = find(log, wait);
	bool begins = !extend_episode(log, wait) && !stall && wait->is_new;
	u64 length = wait->until - wait->began;
	struct lockmon_stall *info;

	log->begun += begins;
	stall = stall ?: create(log, wait, now);
	if (!stall)
		return;
	stall->is_counted |= begins;
	info = &stall->info;
	info->waiters += wait->is_counted && (wait->is_new || stall->created == now);
	info->total += stall->created == now ? wait->own_time : wait->new_time;
	info->began = min(info->began, wait->began);
	info->until = max(info->until, wait->until);
	info->updated = now;
	if (wait->is_open)
		stall->last_open = now;
	/* A task that has just begun to sleep has a better stack than its spinning had. */
	if (length >= info->longest) {
		info->longest = length;
		set_waiter(log, stall, wait->waiter);
	}
}

static void absorb(struct lm_stall_log *log, struct lm_stall *stall, struct lm_stall *part)
{
	struct lockmon_stall *info = &stall->info;

	info->began = min(info->began, part->info.began);
	info->until = max(info->until, part->info.until);
	info->total += part->info.total;
	info->waiters += part->info.waiters;
	stall->last_open = max(stall->last_open, part->last_open);
	if (part->info.longest > info->longest) {
		info->longest = part->info.longest;
		swap(stall->waiter, part->waiter);
	}
	if (stall->created == part->created && !stall->is_counted)
		stall->is_counted = part->is_counted;
	else
		log->begun -= part->is_counted;
	part->info.id = 0;
}

/* Waits come in no order, so the one that joins a new record to another may have come later. */
static void join_new_records(struct lm_stall_log *log, u64 now)
{
	struct lm_stall *part, *stall;

	lm_for_each_stall(part, log) {
		if (part->created != now)
			continue;
		lm_for_each_stall(stall, log)
			if (stall != part &&
			    overlaps(stall, part->identity, part->info.began, part->info.until))
				break;
		if (stall)
			absorb(log, stall, part);
	}
}

static void sweep_labels(struct lm_stall_log *log)
{
	struct lm_labels *labels = &log->resolver.labels;
	struct lm_stall *stall;

	lm_for_each_stall(stall, log) {
		lm_mark_labels_used(labels, stall->waiter);
		if (stall->has_holder) {
			lm_mark_labels_used(labels, stall->holder.key);
			lm_mark_labels_used(labels, stall->culprit.key);
		}
	}
	lm_labels_sweep(labels);
}

void lm_stall_log_finish(struct lm_stall_log *log, u64 now)
{
	struct lm_stall *stall;

	join_new_records(log, now);
	WRITE_ONCE(log->count, log->count + log->begun);
	log->begun = 0;
	lm_for_each_stall(stall, log) {
		if (!stall->is_long && stall->info.until - stall->info.began >= LOCKMON_LONG_STALL_NS) {
			stall->is_long = true;
			log->has_news = true;
		}
		if (!(stall->info.flags & LOCKMON_STALL_ONGOING) != (stall->last_open == now))
			continue;
		stall->info.flags ^= LOCKMON_STALL_ONGOING;
		stall->info.updated = now;
		log->has_news = true;
	}
	if (log->resolver.labels.size <= LABEL_BYTES)
		return;
	sweep_labels(log);
	while (log->resolver.labels.size > LABEL_BYTES / 8 * 7 && (stall = least_worth(log, false, now))) {
		stall->info.id = 0;
		sweep_labels(log);
	}
}
