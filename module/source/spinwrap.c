// SPDX-License-Identifier: GPL-2.0
#include "probe/handler/spinwrap.h"
#include "source/kprobe.h"
#include "source/spinwrap.h"
#include "util/locktype.h"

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
