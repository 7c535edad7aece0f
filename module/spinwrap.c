// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

#include "event.h"
#include "spinwrap.h"

#ifdef LM_HAVE_KPROBES
/*
 * The lock whose wrapper this CPU is in, so that the wrapper's own call is let
 * through. The return address would not do: a tracer may have replaced it.
 */
static DEFINE_PER_CPU(unsigned long, wrapped);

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

static int divert(struct kprobe *probe, struct pt_regs *regs)
{
	if (regs_get_kernel_argument(regs, 0) == this_cpu_read(wrapped))
		return 0;
	instruction_pointer_set(regs, container_of(probe, struct wrap, probe)->wrapper);
	return 1;
}

static void after_entry(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static int place_kprobe(struct wrap *wrap, kprobe_post_handler_t post_handler)
{
	wrap->probe = (struct kprobe){
		.symbol_name = wrap->name,
		.pre_handler = divert,
		.post_handler = post_handler,
	};
	return register_kprobe(&wrap->probe);
}

/*
 * A kprobe that is optimised into a jump cannot divert anything, and a post handler
 * prevents that. But one that rides on ftrace must not have a post handler: if it
 * joins another tool's kprobe that has none, older kernels fail to disarm either.
 */
static int attach(struct lm_source *source)
{
	struct wrap *wrap = container_of(source, struct wrap, source);
	int err = place_kprobe(wrap, NULL);

	if (err || !IS_ENABLED(CONFIG_OPTPROBES) || kprobe_ftrace(&wrap->probe))
		return err;
	unregister_kprobe(&wrap->probe);
	return place_kprobe(wrap, after_entry);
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
