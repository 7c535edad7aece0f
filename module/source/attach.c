// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/tracepoint.h>

#include "control/active.h"
#include "source/attach.h"
#include "source/kretprobe.h"
#include "source/spinwrap.h"
#include "source/tracepoint.h"

#define RT_ABSENT_TYPES (LM_RWLOCK_TYPES | LM_RWSEM_TYPES | LM_TYPE(MUTEX))

/*
 * Lock types that this kernel does not have count as covered, since a report cannot be
 * missing any of their waits.
 */
#define ABSENT_TYPES (LM_IF_RT(RT_ABSENT_TYPES, LM_RT_RW_TYPES) | LM_TYPE(UNKNOWN))

static DEFINE_MUTEX(attach_mutex);
static unsigned int nr_attachments;
/* Whether kprobes are the source of every type. It cannot change while a capture runs. */
static bool kprobes_only;

int lm_sources_init(void)
{
	return lm_tracepoints_init();
}

void lm_sources_exit(void)
{
	tracepoint_synchronize_unregister();
}

static bool have_tracepoints(void)
{
	return lm_tracepoint_source(LM_TRACE_BEGIN);
}

static __always_inline bool have_kprobes(void)
{
	return __is_defined(LM_HAVE_KPROBES);
}

u32 lm_sources_features(void)
{
	return (have_tracepoints() ? LOCKMON_F_TRACEPOINTS : 0) |
	       (have_kprobes() ? LOCKMON_F_KRETPROBES : 0) |
	       (lm_tracepoint_source(LM_TRACE_RELEASE) ? LOCKMON_F_RELEASE : 0) |
	       (lm_tracepoints_miss_spinlocks() ? LOCKMON_F_SPIN_BLIND : 0);
}

static u32 tracepoint_types(void)
{
	if (!have_tracepoints())
		return 0;
	return LM_EVENT_TYPES & ~(lm_tracepoints_miss_spinlocks() ? LM_TYPE(SPINLOCK) : 0);
}

u32 lm_sources_types(void)
{
	return (have_kprobes() ? LM_EVENT_TYPES : tracepoint_types()) |
	       (lm_tracepoint_source(LM_TRACE_SWITCH) ? LOCKMON_SLEEP_TYPES : 0);
}

size_t lm_sources_size(enum lockmon_probe mode)
{
	/* This is for the unwinder's cache and the paths of removed cgroups. */
	size_t size = SZ_256K;

	if (have_kprobes() && (mode == LOCKMON_PROBE_KRETPROBE || !have_tracepoints()))
		size += lm_kretprobes_size();
	return size;
}

static int use(struct lm_attachment *attachment, struct lm_source *source)
{
	int err;

	if (!source || attachment->nr_sources == LM_MAX_SOURCES)
		return -ENOENT;
	err = source->users ? 0 : source->attach(source);
	if (err)
		return err;
	source->users++;
	attachment->sources[attachment->nr_sources++] = source;
	return 0;
}

/* Like use(), but a source that this kernel lacks is not an error. */
static int use_if_there(struct lm_attachment *attachment, struct lm_source *source)
{
	int err = use(attachment, source);

	if (!err && !source->optional)
		attachment->by_kprobe |= source->types;
	return err == -ENOMEM ? err : 0;
}

static int use_kprobes(struct lm_attachment *attachment,
		       struct lm_source *(*source_at)(unsigned int index), u32 types)
{
	struct lm_source *source;
	unsigned int i;
	int err = 0;

	for (i = 0; !err && (source = source_at(i)); i++)
		if (source->types & types)
			err = use_if_there(attachment, source);
	return err;
}

static int use_lock_sources(struct lm_attachment *attachment, const struct lm_probe_state *state,
			    enum lockmon_probe mode)
{
	/* To know holders, see every type: a reader, for instance, waits behind a writer. */
	u32 types = LM_EVENT_TYPES & (state->holders ? LM_ALL_TYPES : state->filter->types);
	u32 traced = kprobes_only ? 0 : tracepoint_types();
	int err = 0;

	/* Waits for rwlocks must be seen, or their inner spinlocks would be counted. */
	if (types & LM_TYPE(SPINLOCK))
		types |= LM_RWLOCK_TYPES;
	if (traced)
		err = use(attachment, lm_tracepoint_source(LM_TRACE_END)) ?:
		      use(attachment, lm_tracepoint_source(LM_TRACE_BEGIN));
	if (have_kprobes() && !err && mode != LOCKMON_PROBE_TRACEPOINT)
		err = use_kprobes(attachment, lm_spinwrap_source, types & ~traced) ?:
		      use_kprobes(attachment, lm_kretprobe_source, types & ~traced);
	/* The types that the filter rejects count as covered too. */
	attachment->covered = traced | attachment->by_kprobe | ABSENT_TYPES |
			      (LM_ALL_TYPES & ~state->filter->types);
	return err;
}

/* These sources find the waits that the locks' own hooks do not report. */
static int use_indirect_sources(struct lm_attachment *attachment, struct lm_probe_state *state)
{
	const struct lm_filter *filter = state->filter;
	struct lm_source *switches = lm_tracepoint_source(LM_TRACE_SWITCH);
	struct lm_source *timers = lm_tracepoint_source(LM_TRACE_TIMER);
	int err = 0;

	if (filter->events_only)
		return 0;
	if (switches && filter->types & (LM_SCHEDULER_TYPES | LM_TYPE(SEMAPHORE))) {
		state->watches_sleeps = filter->types & LM_SCHEDULER_TYPES;
		attachment->covered |= LOCKMON_SLEEP_TYPES;
		err = use(attachment, switches);
	}
	/* Kprobes see all the spinning, and a sample cannot tell how long its wait is. */
	if (timers && !kprobes_only && !filter->min_wait)
		state->sampled_types = filter->types & LM_SAMPLED_TYPES & tracepoint_types();
	return err ?: state->sampled_types ? use(attachment, timers) : 0;
}

static int use_other_sources(struct lm_attachment *attachment, const struct lm_probe_state *state)
{
	int err = 0;

	if (lm_filter_follows_tasks(state->filter))
		err = use(attachment, lm_tracepoint_source(LM_TRACE_FORK));
	if (!err && state->dims & LOCKMON_DIM_CGROUP)
		err = use_if_there(attachment, lm_tracepoint_source(LM_TRACE_CGROUP));
	if (!err && state->holders)
		err = use_if_there(attachment, lm_tracepoint_source(LM_TRACE_RELEASE));
	return err;
}

static const char *refuse_mode(enum lockmon_probe mode)
{
	if (mode == LOCKMON_PROBE_TRACEPOINT && !have_tracepoints())
		return "this kernel has no lock contention tracepoints";
	if (mode == LOCKMON_PROBE_KRETPROBE && !have_kprobes())
		return "this kernel has no kretprobes";
	if (!have_tracepoints() && !have_kprobes())
		return "this kernel has neither lock contention tracepoints nor kretprobes";
	if (mode == LOCKMON_PROBE_AUTO || !nr_attachments ||
	    kprobes_only == (mode == LOCKMON_PROBE_KRETPROBE))
		return NULL;
	return kprobes_only ?
		"a running capture uses kretprobes, and all captures must use the same source" :
		"a running capture uses tracepoints, and all captures must use the same source";
}

static void detach_all(struct lm_attachment *attachment)
{
	while (attachment->nr_sources) {
		struct lm_source *source = attachment->sources[--attachment->nr_sources];

		if (!--source->users)
			source->detach(source);
	}
	if (!--nr_attachments) {
		tracepoint_synchronize_unregister();
		lm_active_stop();
	}
}

static int attach_all(struct lm_attachment *attachment, struct lm_probe_state *state,
		      enum lockmon_probe mode, const char **why)
{
	int err = 0;

	*why = refuse_mode(mode);
	if (*why)
		return nr_attachments ? -EBUSY : -EOPNOTSUPP;
	if (!nr_attachments++) {
		kprobes_only = mode == LOCKMON_PROBE_KRETPROBE || !have_tracepoints();
		err = lm_active_start();
	}
	err = err ?: use_other_sources(attachment, state) ?:
	      use_lock_sources(attachment, state, mode) ?: use_indirect_sources(attachment, state);
	if (!err && state->filter->types & ~ABSENT_TYPES &&
	    !(state->filter->types & ~ABSENT_TYPES & attachment->covered)) {
		*why = "no probe can be attached for those lock types on this kernel";
		err = -EOPNOTSUPP;
	}
	if (err) {
		detach_all(attachment);
		return err;
	}
	attachment->missed_before = lm_attachment_missed(attachment);
	lm_active_add(state);
	return 0;
}

int lm_attach(struct lm_attachment *attachment, struct lm_probe_state *state,
	      enum lockmon_probe mode, const char **why)
{
	int err;

	mutex_lock(&attach_mutex);
	err = attach_all(attachment, state, mode, why);
	mutex_unlock(&attach_mutex);
	return err;
}

void lm_detach(struct lm_attachment *attachment, struct lm_probe_state *state)
{
	mutex_lock(&attach_mutex);
	lm_active_remove(state);
	detach_all(attachment);
	mutex_unlock(&attach_mutex);
}

u64 lm_attachment_missed(const struct lm_attachment *attachment)
{
	u64 missed = 0;
	unsigned int i;

	for (i = 0; i < attachment->nr_sources; i++)
		if (attachment->sources[i]->missed)
			missed += attachment->sources[i]->missed(attachment->sources[i]);
	return missed - attachment->missed_before;
}

void lm_sources_forget_code(void)
{
	mutex_lock(&attach_mutex);
	lm_active_forget_code();
	mutex_unlock(&attach_mutex);
}
