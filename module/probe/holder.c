// SPDX-License-Identifier: GPL-2.0
#include "probe/clock.h"
#include "probe/holder.h"
#include "probe/naming/function.h"
#include "probe/stack.h"

/* How many of other locks' entries to skip, in search of a lock's last one. */
#define LOOK_BACK 8
/* The function that woke a task is among this many frames. */
#define WAKER_DEPTH 4

/* Returns the newest entry for @lock, or NULL. It may change as it is read, so it is only a hint. */
static const struct lm_handover *last_entry(const struct lm_holders *holders, unsigned long lock,
					    unsigned int look_back)
{
	unsigned int ring = lm_holders_ring(lock);
	u32 position = atomic_read(&holders->rings[ring].last);
	const struct lm_handover *entry;

	while (look_back--) {
		entry = lm_holders_entry(holders, ring, position-- % LM_RING_ENTRIES);
		if (READ_ONCE(entry->lock) == lock)
			return entry;
	}
	return NULL;
}

/* The caller fills in the holder, and then passes the entry to publish(). */
static __always_inline struct lm_handover *start_entry(struct lm_holders *holders, u32 *position,
						       enum lm_handover_kind kind,
						       unsigned long lock, u64 time)
{
	unsigned int ring = lm_holders_ring(lock);
	struct lm_handover *entry;

	*position = atomic_inc_return(&holders->rings[ring].last);
	entry = lm_holders_entry(holders, ring, *position % LM_RING_ENTRIES);
	/* Invalidate the entry: position + 1 belongs in the next slot, so no reader expects it. */
	WRITE_ONCE(entry->position, *position + 1);
	/* Pairs with copy_entry() in share.c. */
	smp_wmb();
	entry->kind = kind;
	entry->leaves_waiters = false;
	entry->time = time;
	entry->since = 0;
	entry->lock = lock;
	if (holders->form.dims & LM_PROFILE_DIMS)
		entry->profile.count = 0;
	return entry;
}

static void publish(struct lm_handover *entry, u32 position)
{
	/* Pairs with copy_entry() in share.c. */
	smp_store_release(&entry->position, position);
}

static noinline void note_owner(struct lm_holders *holders, enum lm_handover_kind kind,
				struct lm_waiter *waiter, u64 now)
{
	unsigned long owner = lm_owner_read(waiter->lock, waiter->key.type);
	const struct task_struct *task;
	struct lm_handover *entry;
	u32 position;

	if (owner == LM_OWNER_UNKNOWN)
		return;
	entry = start_entry(holders, &position, kind, waiter->lock, now);
	task = lm_holder_describe_owner(&entry->holder, owner, &holders->form);
	entry->task = task ? task->pid : 0;
	publish(entry, position);
	waiter->noted = position;
}

/*
 * A percpu-rwsem names no writer, and a reader that gets in without having slept is not woken by
 * one. But such a lock has few writers, so take the last.
 */
static noinline void note_last_writer(struct lm_holders *holders, struct lm_waiter *waiter, u64 now)
{
	const struct lm_handover *last = last_entry(holders, waiter->lock, LOOK_BACK);
	struct lm_handover *entry;
	struct lm_holder holder;
	u32 position;
	pid_t task;

	if (!last)
		return;
	/* Pairs with publish(). */
	position = smp_load_acquire(&last->position);
	task = last->task;
	holder = last->holder;
	/* Pairs with start_entry(). */
	smp_rmb();
	if (!task || READ_ONCE(last->position) != position || last->lock != waiter->lock ||
	    last != lm_holders_entry(holders, lm_holders_ring(waiter->lock), position % LM_RING_ENTRIES))
		return;
	entry = start_entry(holders, &position, LM_HANDOVER_SEEN, waiter->lock, now);
	entry->task = task;
	entry->holder = holder;
	entry->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
	publish(entry, position);
	waiter->noted = position;
}

void lm_holders_join(struct lm_holders *holders, struct lm_waiter *waiter, u64 now, bool all_spin)
{
	enum lockmon_type type = waiter->key.type;
	unsigned long lock = waiter->lock;

	waiter->noted = 0;
	if (lm_type_spins(type)) {
		WRITE_ONCE(holders->rings[lm_holders_ring(lock | 1)].spun_for, lock | 1);
	} else if (type == LOCKMON_TYPE_MUTEX) {
		if (!(waiter->flags & LM_WAITER_INDIRECT) && lm_mutex_owner_runs(lock))
			note_owner(holders, LM_HANDOVER_SEEN, waiter, now);
	} else if (type == LOCKMON_TYPE_PCPU_SEM_READ) {
		if (lock)
			note_last_writer(holders, waiter, now);
	} else if (!(waiter->flags & LM_WAITER_INDIRECT)) {
		if (type == LOCKMON_TYPE_RWSEM_WRITE && lm_rwsem_is_read_held(lock))
			waiter->flags |= LM_WAITER_BEHIND_READERS;
		if (all_spin || type == LOCKMON_TYPE_RT_MUTEX)
			note_owner(holders, LM_HANDOVER_SEEN, waiter, now);
	}
}

static __always_inline void describe_current(const struct lm_holders *holders,
					     struct lm_handover *entry)
{
	entry->task = lm_in_task() ? current->pid : 0;
	if (likely(entry->task)) {
		lm_holder_describe(&entry->holder, current, &holders->form);
	} else {
		entry->holder = (struct lm_holder){};
		lm_actor_current(&entry->holder.actor, holders->form.ns);
	}
}

void lm_holders_end(struct lm_holders *holders, struct lm_waiter *waiter,
		    const struct task_struct *task)
{
	unsigned long lock = lm_holders_identity(waiter, waiter);
	enum lockmon_type type = waiter->key.type;
	const struct lm_handover *last;
	struct lm_handover *entry;
	u32 position;

	if (unlikely(waiter->flags & LM_WAITER_FAILED)) {
		/* This must be just before the end of the wait, or the wait would leave it out. */
		note_owner(holders, LM_HANDOVER_RELEASED, waiter, waiter->ended - 1);
		return;
	}
	/* A percpu-rwsem lets all its readers in together, so none waits behind another. */
	if (type == LOCKMON_TYPE_PCPU_SEM_READ)
		return;
	if (lm_types_have(LM_READ_TYPES, type)) {
		last = last_entry(holders, lock, 1);
		if (last && READ_ONCE(last->holder.actor.kind) == LOCKMON_ACTOR_READERS)
			return;
	}
	entry = start_entry(holders, &position, LM_HANDOVER_ACQUIRED, lock, waiter->ended);
	if (lm_types_have(LM_READ_TYPES, type)) {
		entry->task = 0;
		entry->holder = (struct lm_holder){ .actor.kind = LOCKMON_ACTOR_READERS };
	} else if (task == current) {
		describe_current(holders, entry);
	} else {
		entry->task = task->pid;
		lm_holder_describe(&entry->holder, task, &holders->form);
	}
	if (type == LOCKMON_TYPE_SPINLOCK)
		entry->leaves_waiters = lm_spinlock_has_waiters(waiter->lock);
	else if (type == LOCKMON_TYPE_SEMAPHORE && entry->task)
		entry->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
	publish(entry, position);
}

/* A hold is worth keeping while a wait that it was part of may be in progress. */
static u64 worth(const struct lm_handover *hold, u64 now)
{
	u64 since = READ_ONCE(hold->since), time = READ_ONCE(hold->time);

	return since ? div64_u64((time - since) << 10, max_t(s64, now - since, 1)) : 0;
}

static noinline void keep_long_hold(struct lm_holders *holders, const struct lm_handover *hold)
{
	unsigned int ring = lm_holders_ring(hold->lock), i;
	struct lm_handover *least = lm_holders_entry(holders, ring, LM_RING_ENTRIES), *each;
	u32 position;

	for (i = 1; i < LM_LONG_HOLDS; i++) {
		each = lm_holders_entry(holders, ring, LM_RING_ENTRIES + i);
		if (worth(each, hold->time) < worth(least, hold->time))
			least = each;
	}
	/* Here the position only counts the changes, and is odd during one. */
	position = READ_ONCE(least->position) & ~1U;
	if (cmpxchg(&least->position, position, position + 1) != position)
		return;
	memcpy((u8 *)least + sizeof(position), (const u8 *)hold + sizeof(position),
	       holders->entry_size - sizeof(position));
	publish(least, position + 2);
}

static noinline void add_profile(const struct lm_holders *holders, struct lm_handover *entry,
				 u64 since, struct lm_stack_start start, unsigned long *scratch)
{
	struct lm_activity *activity = &entry->profile.parts[0].activity;

	if (entry->since && entry->task)
		lm_timeline_profile(&entry->profile, entry->task, since, entry->time);
	if (entry->profile.count)
		return;
	*activity = (struct lm_activity){ .state = LOCKMON_STATE_RUNNING };
	if (entry->task && holders->form.dims & LOCKMON_DIM_HOLDER_STATE)
		activity->state = lm_timeline_state(entry->task, since, entry->time);
	if (holders->form.dims & LOCKMON_DIM_HOLDER_STACK)
		lm_activity_set_depth(activity, lm_stack_save(activity->frames, LOCKMON_HOLDER_DEPTH,
							      start, scratch));
	entry->profile.parts[0].weight = 1;
	entry->profile.count = 1;
}

static noinline u64 start_of_hold(const struct lm_holders *holders, unsigned long lock, u64 since)
{
	const struct lm_handover *last = last_entry(holders, lock, LOOK_BACK);

	/* A waiter's sighting of the holder does not begin a new hold. */
	return last && READ_ONCE(last->kind) != LM_HANDOVER_SEEN ?
	       max(since, READ_ONCE(last->time)) : since;
}

/* The hold began no earlier than @since. Returns the entry's position. */
static __always_inline u32 note_release(struct lm_holders *holders, unsigned long lock,
					bool probable, u64 since, u64 now,
					struct lm_stack_start start, unsigned long *scratch)
{
	struct lm_handover *entry;
	u32 position;

	if (unlikely((s64)(now - since) >= LM_LONG_HOLD_NS))
		since = start_of_hold(holders, lock, since);
	entry = start_entry(holders, &position, LM_HANDOVER_RELEASED, lock, now);
	describe_current(holders, entry);
	if (probable && entry->task)
		entry->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
	if (unlikely((s64)(now - since) >= LM_LONG_HOLD_NS))
		entry->since = since;
	if (holders->form.dims & LM_PROFILE_DIMS)
		add_profile(holders, entry, since, start, scratch);
	if (unlikely(entry->since))
		keep_long_hold(holders, entry);
	publish(entry, position);
	return position;
}

/* Whether the task that wakes @waiter is certain to have held its lock alone. */
static __always_inline bool waker_is_owner(const struct lm_waiter *waiter, u64 now)
{
	enum lockmon_type type = waiter->key.type;

	if (type != LOCKMON_TYPE_RWSEM_WRITE)
		return lm_types_have(LM_TYPE(MUTEX) | LM_TYPE(RT_MUTEX) | LM_READ_TYPES, type);
	/* The lock may be gone by now, and a safe read of it costs too much for a short wait. */
	if (now - waiter->began < LM_LONG_HOLD_NS && !(waiter->flags & LM_WAITER_INDIRECT))
		return !(waiter->flags & LM_WAITER_BEHIND_READERS);
	return lm_owner_read(waiter->lock, type) != LM_OWNER_READERS;
}

/* A writer wakes all the readers in turn, and one entry will do for them all. */
static bool is_already_noted(const struct lm_holders *holders, struct lm_waiter *waiter)
{
	const struct lm_handover *last = last_entry(holders, waiter->lock, 1);

	if (!last || READ_ONCE(last->kind) != LM_HANDOVER_RELEASED ||
	    READ_ONCE(last->task) != current->pid || READ_ONCE(last->time) <= waiter->began)
		return false;
	WRITE_ONCE(waiter->noted, READ_ONCE(last->position));
	return true;
}

/*
 * A task that joins a queue may wake those ahead of it, before its own wait has been reported.
 * Only its stack shows that, which costs too much for a short wait.
 */
static noinline bool waker_wants_lock(struct lm_stack_start start, unsigned long *scratch)
{
	struct lm_frame frames[WAKER_DEPTH];
	unsigned int position;

	return lm_find_slow_path(frames, 0, lm_stack_save(frames, WAKER_DEPTH, start, scratch),
				 &position) != LOCKMON_TYPE_BLOCKED_MISC;
}

void lm_holders_wake(struct lm_holders *holders, struct lm_waiter *waiter, u64 now,
		     struct lm_stack_start start, unsigned long *scratch)
{
	if (lm_types_have(LM_READ_TYPES, waiter->key.type) && is_already_noted(holders, waiter))
		return;
	if (unlikely((s64)(now - waiter->began) >= LM_LONG_HOLD_NS) && waiter->lock && lm_in_task() &&
	    waker_wants_lock(start, scratch))
		return;
	WRITE_ONCE(waiter->noted,
		   note_release(holders, lm_holders_identity(waiter, waiter),
				!waker_is_owner(waiter, now), READ_ONCE(waiter->began), now, start,
				scratch));
}

void lm_holders_suspect(struct lm_holders *holders, unsigned long lock, u64 now)
{
	struct lm_handover *entry;
	u32 position;

	entry = start_entry(holders, &position, LM_HANDOVER_SEEN, lock | 1, now);
	entry->task = current->pid;
	lm_holder_describe(&entry->holder, current, &holders->form);
	entry->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
	publish(entry, position);
}

void lm_holders_unlock(struct lm_holders *holders, unsigned long lock, struct lm_stack_start start,
		       unsigned long *scratch)
{
	u64 now = lm_event_time();

	note_release(holders, lock | 1, false, now, now, start, scratch);
}
