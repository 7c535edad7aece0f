// SPDX-License-Identifier: GPL-2.0
#include "compat/locks.h"
#include "compat/regs.h"
#include "probe/naming/search.h"

/* The frames from a probe up to percpu_down_write() fit in this, even with KASAN. */
#define STACK_WORDS		384

/* These are private to the kernel, and the same in every release that lockmon supports. */
#define GP_ENTER		1
#define GP_REPLAY		4	/* the last state */
#define RWSEM_UNUSED_BITS	(~0x3fffff07UL)

#define PERCPU_MEMBER(lock, member) ((lock) + offsetof(struct percpu_rw_semaphore, member))

/* Copies @size bytes from @address, which may be any number. They may straddle two pages. */
static bool copy_guess(void *to, unsigned long address, size_t size)
{
	return IS_ALIGNED(address, min(size, sizeof(long))) && lm_is_safe_to_read(address) &&
	       lm_is_safe_to_read(address + size - 1) &&
	       !copy_from_kernel_nofault(to, (const void *)address, size);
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

	if (!copy_guess(&copy, address, sizeof(copy)))
		return false;
	if ((unsigned long)copy.next == address)
		return copy.prev == copy.next;
	/* The entries are on waiters' stacks, which a guess may not read. */
	return (unsigned long)copy.next >= PAGE_OFFSET && (unsigned long)copy.prev >= PAGE_OFFSET;
}

/* A writer waits first for a grace period, and then for the readers to leave. */
static bool has_waiting_writer(unsigned long lock)
{
	int state, writers;
	unsigned long task;

	if (!copy_guess(&state, PERCPU_MEMBER(lock, rss.gp_state), sizeof(state)) ||
	    !copy_guess(&writers, PERCPU_MEMBER(lock, rss.gp_count), sizeof(writers)) ||
	    !copy_guess(&task, PERCPU_MEMBER(lock, writer.task), sizeof(task)))
		return false;
	if (state < GP_ENTER || state > GP_REPLAY ||
	    task != (state == GP_ENTER ? 0 : (unsigned long)current))
		return false;
	return writers > 0 && writers <= PID_MAX_LIMIT &&
	       is_list_head(PERCPU_MEMBER(lock, rss.gp_wait.head)) &&
	       is_list_head(PERCPU_MEMBER(lock, waiters.head));
}

struct lm_search lm_search_percpu_rwsem(void)
{
	const unsigned long *word = __builtin_frame_address(0);
	const unsigned long *end = (unsigned long *)(task_stack_page(current) + THREAD_SIZE);
	struct lm_search search = {};

	for (end = min(end, word + STACK_WORDS); word < end; word++) {
		unsigned long value = READ_ONCE_NOCHECK(*word);

		if (has_waiting_writer(value))
			accept(&search, value);
	}
	return search;
}

static bool has_spinning_writer(unsigned long lock)
{
	struct {
		unsigned long count;
		unsigned long owner;
		u32 last_spinner;	/* 1 + its CPU */
	} copy;

	BUILD_BUG_ON(LM_RWSEMS_SPIN && offsetof(typeof(copy), last_spinner) != LM_RWSEM_SPINNERS);
	if (!copy_guess(&copy, lock, sizeof(copy)) || copy.count & RWSEM_UNUSED_BITS ||
	    copy.last_spinner - 1 >= nr_cpu_ids)
		return false;
	/* The task may hold another rwsem, for which others are spinning. */
	if (!(copy.owner & LM_OWNED_BY_READERS) &&
	    (copy.owner & ~LM_OWNER_FLAGS) == (unsigned long)current)
		return false;
	return !(copy.owner & ~LM_OWNER_FLAGS) || copy.owner >= PAGE_OFFSET;
}

static bool has_first_waiter(unsigned long lock)
{
	u32 value;

	return copy_guess(&value, lock, sizeof(value)) && lm_spinlock_is_pending(value);
}

/* Tries each register as the address of the member that is @offset bytes into a lock. */
static __always_inline void search_registers(struct lm_search *search, const struct pt_regs *regs,
					     size_t offset, bool (*fits)(unsigned long lock))
{
	unsigned int count;
	const unsigned long *values = lm_general_registers(regs, &count);

	while (count--)
		if (fits(values[count] - offset))
			accept(search, values[count] - offset);
}

struct lm_search lm_search_rwsem_by_queue(const struct pt_regs *regs)
{
	struct lm_search search = {};

	search_registers(&search, regs, LM_RWSEM_SPINNERS, has_spinning_writer);
	return search;
}

struct lm_search lm_search_rwsem(const struct pt_regs *regs)
{
	struct lm_search search = {};

	search_registers(&search, regs, 0, has_spinning_writer);
	/* The compiler may have kept only the address of the member that it is polling. */
	if (!search.found)
		search_registers(&search, regs, LM_RWSEM_OWNER, has_spinning_writer);
	return search;
}

struct lm_search lm_search_spinlock(const struct pt_regs *regs)
{
	struct lm_search search = {};

	search_registers(&search, regs, 0, has_first_waiter);
	return search;
}
