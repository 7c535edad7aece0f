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

	if (!LM_KPROBES_CAN_DIVERT)
		return -EOPNOTSUPP;
	return lm_kprobe_place_unoptimised(&wrap->probe, wrap->name, wrap->divert);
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
