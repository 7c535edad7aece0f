// SPDX-License-Identifier: GPL-2.0
#include "compat/tracepoints.h"
#include "probe/event.h"
#include "probe/handler/tracepoint.h"
#include "probe/staged.h"

u8 lm_types_by_flags[U8_MAX + 1] __read_mostly;

void lm_on_begin(void *data, void *lock, unsigned int flags)
{
	enum lockmon_type type = *(lm_types_by_flags + (u8)flags);
	struct lm_probe_state *fast_path;

	if (flags != LCB_F_MUTEX && lm_staged_note((unsigned long)lock, type, LM_BY_TRACEPOINT))
		return;
	if (READ_ONCE(lm_active_is_filtered)) {
		if (flags == LCB_F_MUTEX)
			lm_event_mutex_sleep_if_wanted((unsigned long)lock);
		else
			lm_event_begin_if_wanted((unsigned long)lock, type, LM_STACK_START_HERE);
	} else if (flags == LCB_F_MUTEX) {
		lm_event_mutex_sleep((unsigned long)lock);
	} else if (lm_type_spins(type)) {
		lm_event_spin_begin((unsigned long)lock, type, LM_STACK_START_HERE,
				    LM_BY_TRACEPOINT);
	} else {
		fast_path = READ_ONCE(lm_active_fast_path);
		if (likely(fast_path))
			lm_event_begin_fast((unsigned long)lock, type, LM_STACK_START_HERE,
					    fast_path);
		else
			lm_event_begin((unsigned long)lock, type, LM_STACK_START_HERE,
				       LM_BY_TRACEPOINT);
	}
}

void lm_on_end(void *data, void *lock, int ret)
{
	if (READ_ONCE(lm_active_is_filtered))
		lm_event_end_if_wanted((unsigned long)lock, ret);
	else
		lm_event_end((unsigned long)lock, ret);
}

void lm_on_release(void *data, void *lock)
{
	if (lm_event_release_matters((unsigned long)lock))
		lm_event_release((unsigned long)lock, LM_STACK_START_HERE);
}

void lm_on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	lm_event_fork(parent, child);
}

void lm_on_mkdir(void *data, struct cgroup *cgroup, const char *path)
{
	lm_event_cgroup_made(cgroup, path);
}

void lm_on_rmdir(void *data, struct cgroup *cgroup, const char *path)
{
	lm_event_cgroup_removed(cgroup);
}
