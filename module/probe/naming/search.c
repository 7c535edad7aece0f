// SPDX-License-Identifier: GPL-2.0
#include "compat/queues.h"
#include "compat/regs.h"
#include "probe/naming/search.h"

/* The frames from a probe up to any slow path fit in this, even with KASAN. */
#define STACK_WORDS		384

/* These are private to the kernel, and the same in every release that lockmon supports. */
#define GP_ENTER		1
#define GP_REPLAY		4	/* the last state */

#define PERCPU_MEMBER(lock, member) ((lock) + offsetof(struct percpu_rw_semaphore, member))

unsigned long lm_search_end(const struct task_struct *task, unsigned long sp)
{
	return min((unsigned long)task_stack_page(task) + THREAD_SIZE,
		   sp + STACK_WORDS * sizeof(long));
}

static void accept(struct lm_search *search, unsigned long lock)
{
	if (search->found && search->lock != lock)
		lock = 0;
	*search = (struct lm_search){ lock, true };
}

/* Whether there is the head of a list at @address. */
static bool is_list_head(unsigned long address)
{
	struct list_head copy;

	if (!lm_copy_guess(&copy, address, sizeof(copy)))
		return false;
	if ((unsigned long)copy.next == address)
		return copy.prev == copy.next;
	return (unsigned long)copy.next >= PAGE_OFFSET && (unsigned long)copy.prev >= PAGE_OFFSET;
}

/* Returns the state of the grace period that writers share, or 0 if there is no writer. */
static int writers_state(unsigned long lock)
{
	int state, writers;

	if (!lm_copy_guess(&state, PERCPU_MEMBER(lock, rss.gp_state), sizeof(state)) ||
	    state < GP_ENTER || state > GP_REPLAY ||
	    !lm_copy_guess(&writers, PERCPU_MEMBER(lock, rss.gp_count), sizeof(writers)))
		return 0;
	return writers > 0 && writers <= PID_MAX_LIMIT &&
	       is_list_head(PERCPU_MEMBER(lock, rss.gp_wait.head)) &&
	       is_list_head(lock + LM_PCPU_QUEUE.offset) ? state : 0;
}

bool lm_percpu_rwsem_has_writer(unsigned long lock)
{
	return writers_state(lock);
}

struct lm_search lm_search_percpu_rwsem(const struct task_struct *task, unsigned long sp)
{
	unsigned long end = lm_search_end(task, sp);
	struct lm_search search = {};

	for (; sp < end; sp += sizeof(long)) {
		unsigned long lock = READ_ONCE_NOCHECK(*(const unsigned long *)sp), writer;
		int state = writers_state(lock);

		/* A writer waits first for a grace period, and then for the readers to leave. */
		if (state && lm_copy_guess(&writer, PERCPU_MEMBER(lock, writer.task), sizeof(writer)) &&
		    writer == (state == GP_ENTER ? 0 : (unsigned long)task))
			accept(&search, lock);
	}
	return search;
}

/* The task may hold another lock, for which others are spinning. */
static bool is_another_owner(unsigned long owner)
{
	owner &= ~LM_OWNER_FLAGS;
	return !owner || (owner >= PAGE_OFFSET && owner != (unsigned long)current);
}

/* A queue of spinners holds 1 + the number of its last CPU. */
static bool has_spinners(unsigned long queue)
{
	u32 last;

	return lm_copy_guess(&last, queue, sizeof(last)) && last - 1 < nr_cpu_ids;
}

static bool is_spun_for_rwsem(unsigned long lock)
{
	unsigned long count, owner;

	return has_spinners(lock + LM_RWSEM_SPINNERS) &&
	       lm_copy_guess(&count, lock, sizeof(count)) && lm_may_be_rwsem_count(count) &&
	       lm_copy_guess(&owner, lock + LM_RWSEM_OWNER, sizeof(owner)) &&
	       (owner & LM_OWNED_BY_READERS || is_another_owner(owner));
}

static bool is_spun_for_mutex(unsigned long lock)
{
	unsigned long owner, first;

	if (!lm_copy_guess(&owner, lock, sizeof(owner)) || !is_another_owner(owner) ||
	    !lm_copy_guess(&first, lock + LM_MUTEX_QUEUE.offset, sizeof(first)))
		return false;
	/* The first waiter spins without joining the queue of spinners. */
	if (owner & LM_MUTEX_HANDOFF && object_is_on_stack((const void *)first))
		return true;
	return has_spinners(lock + LM_MUTEX_SPINNERS) &&
	       (LM_MUTEX_QUEUE.has_head ? is_list_head(lock + LM_MUTEX_QUEUE.offset) :
					  !first || first >= PAGE_OFFSET);
}

static bool has_first_waiter(unsigned long lock)
{
	u32 value;

	return lm_copy_guess(&value, lock, sizeof(value)) && lm_spinlock_is_pending(value);
}

/* Tries each register as the address of the member that is @offset bytes into a lock. */
static __always_inline struct lm_search search_registers(const struct pt_regs *regs, size_t offset,
							 bool (*fits)(unsigned long lock))
{
	unsigned int count;
	const unsigned long *values = lm_general_registers(regs, &count);
	struct lm_search search = {};

	while (count--)
		if (fits(values[count] - offset))
			accept(&search, values[count] - offset);
	return search;
}

struct lm_search lm_search_spinner(const struct pt_regs *regs, enum lockmon_type type, bool in_osq)
{
	struct lm_search search;

	if (type == LOCKMON_TYPE_SPINLOCK)
		return search_registers(regs, 0, has_first_waiter);
	if (type == LOCKMON_TYPE_MUTEX)
		return search_registers(regs, in_osq ? LM_MUTEX_SPINNERS : 0, is_spun_for_mutex);
	search = search_registers(regs, in_osq ? LM_RWSEM_SPINNERS : 0, is_spun_for_rwsem);
	/* The compiler may have kept only the address of the member that it is polling. */
	return search.found || in_osq ? search :
	       search_registers(regs, LM_RWSEM_OWNER, is_spun_for_rwsem);
}
