// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/percpu.h>

#include "compat/queues.h"
#include "probe/naming/queue.h"
#include "probe/naming/search.h"
#include "util/locktype.h"

/* A slow path keeps the lock's address below its entry, or at most this many words above. */
#define WORDS_ABOVE_ENTRY	32
#define RT_ENTRY_WORDS		16

static unsigned long word_at(unsigned long address)
{
	return READ_ONCE_NOCHECK(*(const unsigned long *)address);
}

static unsigned long guess_word(unsigned long address)
{
	unsigned long word;

	return lm_copy_guess(&word, address, sizeof(word)) ? word : 0;
}

static bool is_on_stack(const struct task_struct *task, unsigned long address)
{
	return address - (unsigned long)task_stack_page(task) < THREAD_SIZE;
}

static struct lm_queue_layout layout_of(enum lockmon_type type)
{
	if (type == LOCKMON_TYPE_MUTEX)
		return LM_MUTEX_QUEUE;
	if (type == LOCKMON_TYPE_SEMAPHORE)
		return LM_SEMAPHORE_QUEUE;
	return BIT(type) & LM_RWSEM_TYPES ? LM_RWSEM_QUEUE : LM_NO_QUEUE;
}

/* Returns the distance from an entry's list_head to the member that names its task. */
static long task_offset(enum lockmon_type type)
{
	if (BIT(type) & LM_PCPU_TYPES)
		return offsetof(struct wait_queue_entry, private) -
		       offsetof(struct wait_queue_entry, entry);
	return offsetof(struct lm_lock_waiter, task);
}

static unsigned long find_entry(const struct task_struct *task, unsigned long sp,
				enum lockmon_type type)
{
	unsigned long end = lm_search_end(task, sp) - sizeof(struct lm_lock_waiter), entry;
	long offset = task_offset(type);

	for (entry = sp + sizeof(struct list_head); entry < end; entry += sizeof(long))
		if (word_at(entry + offset) == (unsigned long)task &&
		    guess_word(word_at(entry) + offsetof(struct list_head, prev)) == entry)
			return entry;
	return 0;
}

/* Whether @lock says that it has waiters. The first word is a mutex's owner or an rwsem's count. */
static bool has_waiters(unsigned long lock, enum lockmon_type type)
{
	unsigned long word;
	u32 count;

	if (type == LOCKMON_TYPE_SEMAPHORE)
		return lm_copy_guess(&count, lock + offsetof(struct semaphore, count),
				     sizeof(count)) && !count;
	word = guess_word(lock);
	if (type == LOCKMON_TYPE_MUTEX)
		return word & LM_MUTEX_HAS_WAITERS && (word <= LM_OWNER_FLAGS || word >= PAGE_OFFSET);
	return lm_rwsem_may_have_waiters(word) && lm_may_be_rwsem_count(word);
}

/* The part of a stack in which a slow path has its lock's address. */
struct window {
	const struct task_struct *task;
	unsigned long from, to;
	enum lockmon_type type;
	struct lm_queue_layout layout;
	unsigned int max_behind;
};

/* If @neighbour is the head of the queue, rather than another entry, returns its lock. */
static unsigned long lock_with_head(const struct window *window, unsigned long neighbour)
{
	unsigned long lock = neighbour - window->layout.offset, at;

	for (at = window->from; at < window->to; at += sizeof(long))
		if (word_at(at) == lock)
			return has_waiters(lock, window->type) ? lock : 0;
	return 0;
}

static unsigned long find_by_head(const struct window *window, unsigned long entry)
{
	unsigned long next = word_at(entry), lock;
	unsigned int behind;

	lock = lock_with_head(window, next) ?:
	       lock_with_head(window, word_at(entry + offsetof(struct list_head, prev)));
	for (behind = 0; !lock && next && behind < window->max_behind; behind++) {
		next = guess_word(next);
		lock = lock_with_head(window, next);
	}
	return lock;
}

/* The entries form a ring, so the first is not far ahead of one that is nearly the last. */
static unsigned long find_by_first(const struct window *window, unsigned long entry)
{
	unsigned long ring[LM_QUEUE_MAX_BEHIND + 2] = { entry }, at, lock, first;
	unsigned int count = 1, i;

	for (at = word_at(entry); at && at != entry && count < window->max_behind + 2;
	     at = guess_word(at))
		ring[count++] = at;
	for (at = window->from; at < window->to; at += sizeof(long)) {
		lock = word_at(at);
		if (lock < PAGE_OFFSET || lock % sizeof(long) || is_on_stack(window->task, lock))
			continue;
		first = guess_word(lock + window->layout.offset);
		for (i = 0; i < count; i++)
			if (first == ring[i] && has_waiters(lock, window->type))
				return lock;
	}
	return 0;
}

/*
 * A percpu-rwsem's waiter need not keep the lock's address. But all entries have the same wake
 * function, which tells them from the head.
 */
static unsigned long find_percpu_rwsem(unsigned long entry, unsigned int max_behind)
{
	const long offset = offsetof(struct wait_queue_entry, func) -
			    offsetof(struct wait_queue_entry, entry);
	unsigned long at = word_at(entry + offsetof(struct list_head, prev)), function;
	unsigned int behind;

	for (behind = 0; behind <= max_behind + 1; behind++) {
		if (!lm_copy_guess(&function, at + offset, sizeof(function)))
			break;
		if (function != word_at(entry + offset))
			return lm_percpu_rwsem_has_writer(at - LM_PCPU_QUEUE.offset) ?
			       at - LM_PCPU_QUEUE.offset : 0;
		at = behind ? guess_word(at) : word_at(entry);
	}
	return 0;
}

static bool is_wanted_rt_mutex(unsigned long lock)
{
	unsigned long owner = guess_word(lock + offsetof(struct rt_mutex_base, owner));

	return owner & LM_RT_MUTEX_HAS_WAITERS && (owner <= LM_OWNER_FLAGS || owner >= PAGE_OFFSET) &&
	       guess_word(lock + offsetof(struct rt_mutex_base, waiters.rb_leftmost)) >= PAGE_OFFSET;
}

/*
 * In an rt-mutex's entry, the lock comes just after the task. Before those are two nodes of trees.
 * The second may be unused, and hold whatever was on the stack, such as the task's address.
 */
static struct lm_queued find_rt_mutex(const struct task_struct *task)
{
	unsigned long entry = lm_rt_mutex_entry(task), at;
	unsigned long end = entry + RT_ENTRY_WORDS * sizeof(long);

	if (!is_on_stack(task, entry) || !is_on_stack(task, end))
		return (struct lm_queued){};
	for (at = entry + 2 * sizeof(struct rb_node); at < end; at += sizeof(long))
		if (word_at(at) == (unsigned long)task && is_wanted_rt_mutex(word_at(at + sizeof(long))))
			return (struct lm_queued){ entry, word_at(at + sizeof(long)) };
	return (struct lm_queued){};
}

static __always_inline struct lm_queued find(const struct task_struct *task, unsigned long sp,
					     enum lockmon_type type, unsigned int max_behind)
{
	struct window window = { task, sp, 0, type, layout_of(type), max_behind };
	unsigned long entry;

	if (type == LOCKMON_TYPE_RT_MUTEX)
		return find_rt_mutex(task);
	entry = find_entry(task, sp, type);
	if (!entry)
		return (struct lm_queued){};
	if (BIT(type) & LM_PCPU_TYPES)
		return (struct lm_queued){ entry, find_percpu_rwsem(entry, max_behind) };
	window.to = min(lm_search_end(task, sp), entry + WORDS_ABOVE_ENTRY * sizeof(long));
	return (struct lm_queued){
		entry, window.layout.has_head ? find_by_head(&window, entry) :
						find_by_first(&window, entry)
	};
}

/* If a wait of *@type is queued for a lock inside its own, changes the type and returns the offset. */
static __always_inline size_t look_inside(enum lockmon_type *type)
{
	if (!LM_PCPU_RWSEM || !lm_types_have(LM_PCPU_TYPES, *type))
		return 0;
	*type = *type == LOCKMON_TYPE_PCPU_SEM_READ ? LOCKMON_TYPE_RWSEM_READ : LOCKMON_TYPE_RWSEM_WRITE;
	return LM_PCPU_RWSEM;
}

struct lm_queued lm_queue_find(const struct task_struct *task, unsigned long sp,
			       enum lockmon_type type, unsigned int max_behind)
{
	size_t offset = look_inside(&type);
	struct lm_queued place = find(task, sp, type, max_behind);

	return (struct lm_queued){ place.entry, place.lock ? place.lock - offset : 0 };
}

/*
 * Where a slow path last kept its entry and its lock, as distances up the stack. The same code will
 * have them in the same places again. All CPUs share these, so each is read and written as a word.
 */
union hint {
	struct {
		u32 site;
		u16 entry;
		u16 lock;
	};
	u64 word;
};

#define HINT_BITS 6

static u64 hints[BIT(HINT_BITS)] __read_mostly;

static __always_inline u64 *hint_for(struct lm_frame site)
{
	return &hints[hash_32(site.value, HINT_BITS)];
}

/* @hinted is what the hint gave, if it led to this task's entry. */
static noinline struct lm_queued find_and_learn(unsigned long sp, enum lockmon_type type,
						struct lm_frame site, struct lm_queued hinted)
{
	struct lm_queued place = lm_queue_find(current, sp, type, LM_QUEUE_MAX_BEHIND);
	unsigned long at = sp, end = lm_search_end(current, sp);
	union hint hint;

	if (!layout_of(type).offset)
		return place;
	/* On a large host, many may have joined the queue behind the task by now. */
	if (!place.lock)
		return hinted.entry == place.entry && place.entry && has_waiters(hinted.lock, type) ?
		       hinted : place;

	while (at < end && word_at(at) != place.lock)
		at += sizeof(long);
	hint = (union hint){ { site.value, place.entry - sp, at - sp } };
	if (at < end && READ_ONCE(*hint_for(site)) != hint.word)
		WRITE_ONCE(*hint_for(site), hint.word);
	return place;
}

struct lm_queued lm_queue_find_own(unsigned long sp, enum lockmon_type type, struct lm_frame site)
{
	union hint hint = { .word = READ_ONCE(*hint_for(site)) };
	struct lm_queued place = { sp + hint.entry };

	if (hint.site != (u32)site.value || !hint.entry ||
	    !is_on_stack(current, max(place.entry + sizeof(struct lm_lock_waiter), sp + hint.lock)) ||
	    word_at(place.entry + offsetof(struct lm_lock_waiter, task)) != (unsigned long)current)
		return find_and_learn(sp, type, site, (struct lm_queued){});

	/* A task that has just joined a queue is nearly always its last, so the head is next. */
	place.lock = word_at(sp + hint.lock);
	return word_at(place.entry) == place.lock + layout_of(type).offset ? place :
	       find_and_learn(sp, type, site, place);
}

static bool is_free_for(const struct task_struct *task, unsigned long owner)
{
	owner &= ~LM_OWNER_FLAGS;
	return !owner || owner == (unsigned long)task;
}

enum lm_wake_outcome lm_queue_outcome(const struct task_struct *task, struct lm_queued place,
				      enum lockmon_type type)
{
	bool gets_it;

	place.lock += look_inside(&type);
	switch (type) {
	case LOCKMON_TYPE_MUTEX:
		gets_it = is_free_for(task, lm_mutex_owner_word(place.lock));
		if (!gets_it && lm_peek_word(place.lock + LM_MUTEX_QUEUE.offset) == place.entry)
			return LM_WAKE_MAY_GET_LOCK;
		break;
	case LOCKMON_TYPE_RT_MUTEX:
		gets_it = is_free_for(task, lm_rt_mutex_owner_word(place.lock));
		break;
	case LOCKMON_TYPE_RWSEM_WRITE:
		gets_it = !lm_rwsem_is_held(place.lock);
		break;
	case LOCKMON_TYPE_SEMAPHORE:
		gets_it = READ_ONCE(((const struct lm_lock_waiter *)place.entry)->up);
		break;
	default:
		gets_it = !word_at(place.entry + task_offset(type));
	}
	return gets_it ? LM_WAKE_GETS_LOCK : LM_WAKE_FINDS_IT_HELD;
}

bool lm_queue_is_retry(unsigned long lock)
{
	unsigned long owner = lm_mutex_owner_word(lock);

	return (owner & LM_MUTEX_HANDOFF || (owner & ~LM_OWNER_FLAGS) == (unsigned long)current) &&
	       is_on_stack(current, lm_peek_word(lock + LM_MUTEX_QUEUE.offset));
}
