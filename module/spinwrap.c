// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/module.h>

#include "event.h"
#include "spinwrap.h"

#ifdef LM_HAVE_KPROBES
/* The call to the slow path is followed by another, so it returns to the wrapper. */
#define DEFINE_WRAPPER(slow_path, type, parameters, ...)			\
static void wrap_##slow_path parameters						\
{										\
	lm_event_spin_begin((unsigned long)lock, type, LM_ORIGIN_HERE);		\
	slow_path(__VA_ARGS__);							\
	lm_event_end((unsigned long)lock, 0);					\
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
	unsigned long wrapper;
	struct kprobe probe;
};

/* No wrapper is this long, and what follows one is lockmon's code too. */
#define WRAPPER_BYTES 512

static int divert(struct kprobe *probe, struct pt_regs *regs)
{
	const struct wrap *wrap = container_of(probe, struct wrap, probe);

	if (lm_origin_ip(lm_origin_at_entry(regs)) - wrap->wrapper < WRAPPER_BYTES)
		return 0;
	instruction_pointer_set(regs, wrap->wrapper);
	return 1;
}

/* Only a kprobe with this handler may change where the CPU goes next. */
static void after_entry(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static int attach(struct lm_source *source)
{
	struct wrap *wrap = container_of(source, struct wrap, source);

	wrap->probe = (struct kprobe){
		.symbol_name = wrap->name,
		.pre_handler = divert,
		.post_handler = after_entry,
	};
	return register_kprobe(&wrap->probe);
}

static void detach(struct lm_source *source)
{
	unregister_kprobe(&container_of(source, struct wrap, source)->probe);
}

static u64 missed(const struct lm_source *source)
{
	return READ_ONCE(container_of(source, struct wrap, source)->probe.nmissed);
}

#define WRAP(slow_path, types) \
	{ { attach, detach, missed, types }, #slow_path, (unsigned long)wrap_##slow_path }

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
