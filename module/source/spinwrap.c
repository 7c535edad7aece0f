// SPDX-License-Identifier: GPL-2.0
#include "probe/handler/spinwrap.h"
#include "source/kprobe.h"
#include "source/spinwrap.h"
#include "util/locktype.h"

struct wrap {
	struct lm_source source;
	const char *name;
	kprobe_pre_handler_t divert;
	struct kprobe *probe;	/* may be NULL, if it could not be placed again */
	u64 missed_before;	/* by the kprobes that @probe has replaced */
};

static int attach(struct lm_source *source)
{
	struct wrap *wrap = container_of(source, struct wrap, source);

	if (!lm_kprobes_suit_spinlocks())
		return -EOPNOTSUPP;
	return lm_kprobe_place_unoptimised(&wrap->probe, wrap->name, wrap->divert);
}

static void detach(struct lm_source *source)
{
	lm_kprobe_remove(&container_of(source, struct wrap, source)->probe);
}

static u64 missed(const struct lm_source *source)
{
	const struct wrap *wrap = container_of(source, struct wrap, source);
	const struct kprobe *probe;
	u64 count;

	/* Unregistering a kprobe waits for this. */
	rcu_read_lock_sched();
	probe = READ_ONCE(wrap->probe);
	count = READ_ONCE(wrap->missed_before) + (probe ? READ_ONCE(probe->nmissed) : 0);
	rcu_read_unlock_sched();
	return count;
}

#define WRAP(slow_path, type) \
	{ { attach, detach, missed, LM_TYPE(type) }, #slow_path, lm_divert_##slow_path },

static struct wrap wraps[] = {
	LM_IF_PARAVIRT_SPINLOCKS(WRAP(native_queued_spin_lock_slowpath, SPINLOCK))
	LM_IF_PARAVIRT_SPINLOCKS(WRAP(__pv_queued_spin_lock_slowpath, SPINLOCK))
	LM_IF_NATIVE_SPINLOCKS(WRAP(queued_spin_lock_slowpath, SPINLOCK))
	LM_IF_QUEUED_RWLOCKS(WRAP(queued_read_lock_slowpath, RWLOCK_READ))
	LM_IF_QUEUED_RWLOCKS(WRAP(queued_write_lock_slowpath, RWLOCK_WRITE))
};

struct lm_source *lm_spinwrap_source(unsigned int index)
{
	return index < ARRAY_SIZE(wraps) ? &wraps[index].source : NULL;
}

static void replace(struct wrap *wrap, struct kprobe *with)
{
	struct kprobe *old = xchg(&wrap->probe, with);

	if (old)
		WRITE_ONCE(wrap->missed_before, wrap->missed_before + READ_ONCE(old->nmissed));
	lm_kprobe_remove(&old);
}

static bool is_shared(const struct wrap *wrap)
{
	return !wrap->probe || lm_kprobe_shares_ftrace(wrap->probe);
}

bool lm_spinwrap_mend(bool is_retry)
{
	struct kprobe *fresh;
	bool mended = true, is_first;
	struct wrap *wrap;

	for (wrap = wraps; wrap < wraps + ARRAY_SIZE(wraps); wrap++) {
		if (!wrap->source.users)
			continue;

		/* On older kernels a function looks shared until its last user of ftrace has gone. */
		if (is_retry && is_shared(wrap))
			replace(wrap, NULL);

		rcu_read_lock_sched();
		is_first = wrap->probe && !lm_kprobe_comes_later(wrap->probe);
		rcu_read_unlock_sched();
		if (!is_first && !lm_kprobe_place_unoptimised(&fresh, wrap->name, wrap->divert))
			replace(wrap, fresh);
		mended &= !is_shared(wrap);
	}
	return mended;
}
