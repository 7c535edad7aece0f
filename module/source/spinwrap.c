// SPDX-License-Identifier: GPL-2.0
#include "probe/event.h"
#include "source/kprobe.h"
#include "source/spinwrap.h"

#ifdef LM_HAVE_KPROBES
/*
 * The lock whose wrapper this CPU is in, so that the wrapper's own call is let
 * through. The return address would not do: a tracer may have replaced it.
 */
static DEFINE_PER_CPU(unsigned long, wrapped);

static int divert(struct pt_regs *regs, unsigned long wrapper)
{
	if (regs_get_kernel_argument(regs, 0) == this_cpu_read(wrapped))
		return 0;
	instruction_pointer_set(regs, wrapper);
	return 1;
}

#define DEFINE_WRAPPER(slow_path, type, parameters, ...)			\
static void wrap_##slow_path parameters						\
{										\
	unsigned long outer = this_cpu_read(wrapped);				\
										\
	this_cpu_write(wrapped, (unsigned long)lock);				\
	lm_event_spin_begin((unsigned long)lock, type, LM_ORIGIN_HERE);		\
	slow_path(__VA_ARGS__);							\
	lm_event_end((unsigned long)lock, 0);					\
	this_cpu_write(wrapped, outer);						\
}										\
										\
static int divert_##slow_path(struct kprobe *probe, struct pt_regs *regs)	\
{										\
	return divert(regs, (unsigned long)wrap_##slow_path);			\
}

#define DEFINE_SPINLOCK_WRAPPER(slow_path) \
	DEFINE_WRAPPER(slow_path, LOCKMON_TYPE_SPINLOCK, (struct qspinlock *lock, u32 val), lock, val)

#ifdef CONFIG_PARAVIRT_SPINLOCKS
DEFINE_SPINLOCK_WRAPPER(native_queued_spin_lock_slowpath)
DEFINE_SPINLOCK_WRAPPER(__pv_queued_spin_lock_slowpath)
#else
DEFINE_SPINLOCK_WRAPPER(queued_spin_lock_slowpath)
#endif
#ifdef CONFIG_QUEUED_RWLOCKS
DEFINE_WRAPPER(queued_read_lock_slowpath, LOCKMON_TYPE_RWLOCK_READ, (struct qrwlock *lock), lock)
DEFINE_WRAPPER(queued_write_lock_slowpath, LOCKMON_TYPE_RWLOCK_WRITE, (struct qrwlock *lock), lock)
#endif

struct wrap {
	struct lm_source source;
	const char *name;
	kprobe_pre_handler_t divert;
	struct kprobe *probe;
};

static int attach(struct lm_source *source)
{
	struct wrap *wrap = container_of(source, struct wrap, source);
	struct kprobe model = { .symbol_name = wrap->name, .pre_handler = wrap->divert };
	int err = lm_kprobe_place(&wrap->probe, &model);

	if (err || !lm_kprobe_may_be_optimised(wrap->probe))
		return err;
	lm_kprobe_remove(&wrap->probe);
	model.post_handler = lm_kprobe_post_nothing;
	return lm_kprobe_place(&wrap->probe, &model);
}

static void detach(struct lm_source *source)
{
	lm_kprobe_remove(&container_of(source, struct wrap, source)->probe);
}

static u64 missed(const struct lm_source *source)
{
	return READ_ONCE(container_of(source, struct wrap, source)->probe->nmissed);
}

#define WRAP(slow_path, types) { { attach, detach, missed, types }, #slow_path, divert_##slow_path }

static struct wrap wraps[] = {
#ifdef CONFIG_PARAVIRT_SPINLOCKS
	WRAP(native_queued_spin_lock_slowpath, LM_TYPE(SPINLOCK)),
	WRAP(__pv_queued_spin_lock_slowpath, LM_TYPE(SPINLOCK)),
#else
	WRAP(queued_spin_lock_slowpath, LM_TYPE(SPINLOCK)),
#endif
#ifdef CONFIG_QUEUED_RWLOCKS
	WRAP(queued_read_lock_slowpath, LM_TYPE(RWLOCK_READ)),
	WRAP(queued_write_lock_slowpath, LM_TYPE(RWLOCK_WRITE)),
#endif
};

struct lm_source *lm_spinwrap_source(unsigned int index)
{
	return index < ARRAY_SIZE(wraps) ? &wraps[index].source : NULL;
}
#else
struct lm_source *lm_spinwrap_source(unsigned int index)
{
	return NULL;
}
#endif
