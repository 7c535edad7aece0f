// SPDX-License-Identifier: GPL-2.0
#include "compat/kprobes.h"
#include "control/timeline.h"
#include "probe/naming/function.h"
#include "source/attachment.h"
#include "source/kretprobe.h"
#include "source/spinwrap.h"
#include "source/tracepoint.h"

#define HAVE_KPROBES __is_defined(LM_HAVE_KPROBES)

u32 lm_origin_types(enum lm_origin origin)
{
	if (origin == LM_BY_TRACEPOINT)
		return lm_tracepoint_source(LM_TRACE_BEGIN) ? LM_EVENT_TYPES : 0;
	if (origin == LM_BY_KPROBE)
		return HAVE_KPROBES ? LM_EVENT_TYPES & ~(LM_KPROBES_CAN_DIVERT ? 0 : LM_SPINNING_TYPES) : 0;
	if (!LM_CAN_SEARCH_STACKS || !lm_tracepoint_source(LM_TRACE_SWITCH))
		return 0;
	/* Under PREEMPT_RT, most waits for an rt-mutex are in a slow path that is inlined. */
	return lm_functions.types & ~(LM_SPINNING_TYPES | LM_IF_RT(LM_TYPE(RT_MUTEX), 0));
}

/* Neither a delay nor a copy of a user stack may happen while a run queue is locked. */
bool lm_prefers_kprobes(const struct lm_probe_state *state, enum lockmon_probe mode)
{
	return mode == LOCKMON_PROBE_KRETPROBE || state->delays ||
	       state->dims & LOCKMON_DIM_USER_STACK;
}

static u64 missed_by(const struct lm_source *source)
{
	return source->missed ? source->missed(source) : 0;
}

static int use(struct lm_attachment *attachment, struct lm_source *source)
{
	unsigned int count = attachment->nr_sources, i;
	int err;

	for (i = 0; i < count; i++)
		if (attachment->sources[i] == source)
			return 0;
	if (!source || count == LM_MAX_SOURCES)
		return -ENOENT;
	err = source->users ? 0 : source->attach(source);
	if (err)
		return err;
	source->users++;
	attachment->sources[count] = source;
	WRITE_ONCE(attachment->missed_before, attachment->missed_before + missed_by(source));
	/* Pairs with lm_attachment_missed(). */
	smp_store_release(&attachment->nr_sources, count + 1);
	return 0;
}

/* Like use(), but a source that this kernel lacks is not an error. */
static int use_if_there(struct lm_attachment *attachment, struct lm_source *source)
{
	return use(attachment, source) == -ENOMEM ? -ENOMEM : 0;
}

/* Adds to *@got the types that it could attach a kprobe for. */
static int use_kprobes(struct lm_attachment *attachment,
		       struct lm_source *(*source_at)(unsigned int index), u32 types, u32 *got)
{
	struct lm_source *source;
	unsigned int i;
	int err;

	for (i = 0; (source = source_at(i)); i++) {
		err = source->types & types ? use(attachment, source) : -ENOENT;
		if (err == -ENOMEM)
			return err;
		if (!err && !source->optional)
			*got |= source->types & types;
	}
	return 0;
}

/* Attaches @origin's sources for *@types, and leaves there the types that it now reports. */
static int use_origin(struct lm_attachment *attachment, enum lm_origin origin, u32 *types)
{
	bool may_use_kprobes = HAVE_KPROBES && attachment->mode != LOCKMON_PROBE_TRACEPOINT;
	u32 wanted = *types;

	if (origin == LM_BY_TRACEPOINT)
		return use(attachment, lm_tracepoint_source(LM_TRACE_END)) ?:
		       use(attachment, lm_tracepoint_source(LM_TRACE_BEGIN));
	if (origin == LM_BY_SCHEDULER)
		return use(attachment, lm_tracepoint_source(LM_TRACE_SWITCH)) ?:
		       may_use_kprobes && wanted & LM_TYPE(SEMAPHORE) ?
		       use_if_there(attachment, lm_timed_semaphore_source()) : 0;
	*types = 0;
	if (!may_use_kprobes)
		return 0;
	return use_kprobes(attachment, lm_spinwrap_source, wanted, types) ?:
	       use_kprobes(attachment, lm_kretprobe_source, wanted, types);
}

/* Gives each of @types the best source that has not been found to be silent. */
static int use_lock_sources(struct lm_attachment *attachment, u32 types,
			    const u32 silent[LM_ORIGINS])
{
	struct lm_probe_state *state = attachment->state;
	enum lm_origin order[] = { LM_BY_TRACEPOINT, LM_BY_SCHEDULER, LM_BY_KPROBE }, origin;
	unsigned int i;
	u32 got;
	int err;

	if (lm_prefers_kprobes(state, attachment->mode))
		swap(order[1], order[2]);
	for (i = 0; i < ARRAY_SIZE(order); i++) {
		got = types & lm_origin_types(order[i]) & ~silent[order[i]];
		if (!got || (attachment->mode == LOCKMON_PROBE_KRETPROBE && order[i] != LM_BY_KPROBE))
			continue;
		err = use_origin(attachment, order[i], &got);
		if (err)
			return err;
		for (origin = 0; origin < LM_ORIGINS; origin++)
			WRITE_ONCE(state->types_by[origin], state->types_by[origin] & ~got);
		WRITE_ONCE(state->types_by[order[i]], state->types_by[order[i]] | got);
		WRITE_ONCE(attachment->covered, attachment->covered | got);
		types &= ~got;
	}
	if (state->filter->types & LM_EVENT_TYPES & ~LM_SPINNING_TYPES &
	    ~state->types_by[LM_BY_TRACEPOINT])
		WRITE_ONCE(state->fast_path, false);
	return 0;
}

/* Returns the types with spinning that the capture's other sources do not show. */
static u32 types_to_sample(const struct lm_attachment *attachment)
{
	const struct lm_probe_state *state = attachment->state;
	u32 types = state->types_by[LM_BY_SCHEDULER] & LM_OPTIMISTIC_TYPES;

	/* A sample cannot tell how long its wait is. */
	if (state->filter->min_wait)
		return 0;
	if (state->filter->events_only)
		return types & LM_TYPE(MUTEX);
	return types | (state->types_by[LM_BY_TRACEPOINT] & LM_TYPE(RWSEM_WRITE)) |
	       (LM_TYPE(SPINLOCK) & ~(state->types_by[LM_BY_KPROBE] & attachment->covered));
}

/* These sources find the waits that the locks' own hooks do not report. */
static int use_indirect_sources(struct lm_attachment *attachment)
{
	struct lm_probe_state *state = attachment->state;
	struct lm_source *switches = lm_tracepoint_source(LM_TRACE_SWITCH);
	struct lm_source *timers = lm_tracepoint_source(LM_TRACE_TIMER);
	u32 types = state->filter->events_only || !switches ? 0 : state->filter->types;
	u32 sampled = timers ? state->filter->types & types_to_sample(attachment) : 0;
	int err = 0;

	WRITE_ONCE(state->watches_sleeps,
		   types & LM_SCHEDULER_TYPES || state->types_by[LM_BY_SCHEDULER]);
	WRITE_ONCE(state->sampled_types, sampled);
	if (types & (LM_SCHEDULER_TYPES | LM_TYPE(SEMAPHORE))) {
		WRITE_ONCE(attachment->covered, attachment->covered | LOCKMON_SLEEP_TYPES);
		err = use(attachment, switches);
	}
	return err ?: sampled ? use(attachment, timers) : 0;
}

static int attach_timelines(struct lm_source *source)
{
	return lm_timelines_start();
}

static void detach_timelines(struct lm_source *source)
{
	lm_timelines_stop();
}

static int use_holder_sources(struct lm_attachment *attachment)
{
	static struct lm_source timelines = { attach_timelines, detach_timelines };
	const struct lm_probe_state *state = attachment->state;
	int err = use(attachment, lm_tracepoint_source(LM_TRACE_WAKING));

	/* This tracepoint slows down every spin_unlock(), so it is only for those who ask. */
	if (!err && state->filter->types & LM_TYPE(SPINLOCK) &&
	    !(state->filter->types & ~LM_SPINNING_TYPES))
		err = use_if_there(attachment, lm_tracepoint_source(LM_TRACE_RELEASE));
	if (err || !(state->dims & LM_PROFILE_DIMS))
		return err;
	return use(attachment, lm_tracepoint_source(LM_TRACE_SWITCH)) ?:
	       use_if_there(attachment, lm_tracepoint_source(LM_TRACE_TIMER)) ?:
	       use(attachment, &timelines);
}

static int use_other_sources(struct lm_attachment *attachment)
{
	const struct lm_probe_state *state = attachment->state;
	int err = 0;

	if (lm_filter_follows_tasks(state->filter))
		err = use(attachment, lm_tracepoint_source(LM_TRACE_FORK));
	/* Any capture may have a stall, whose holder's cgroup is named. */
	if (!err && IS_ENABLED(CONFIG_CGROUPS))
		err = use(attachment, lm_tracepoint_source(LM_TRACE_RMDIR)) ?:
		      use(attachment, lm_tracepoint_source(LM_TRACE_MKDIR));
	return err ?: state->holders ? use_holder_sources(attachment) : 0;
}

int lm_attachment_fill(struct lm_attachment *attachment, const u32 silent[LM_ORIGINS])
{
	const struct lm_probe_state *state = attachment->state;
	/* To know holders, see every type: a reader, for instance, waits behind a writer. */
	u32 types = LM_EVENT_TYPES & (state->holders ? LM_ALL_TYPES : state->filter->types);

	/* Waits for rwlocks must be seen, or their inner spinlocks would be counted. */
	if (types & LM_TYPE(SPINLOCK))
		types |= LM_RWLOCK_TYPES;
	/* No wait can be missing of a type that the kernel lacks, or that the filter rejects. */
	attachment->covered = LM_ABSENT_TYPES | (LM_ALL_TYPES & ~state->filter->types);
	return use_other_sources(attachment) ?: use_lock_sources(attachment, types, silent) ?:
	       use_indirect_sources(attachment);
}

void lm_attachment_replace(struct lm_attachment *attachment, u32 types, const u32 silent[LM_ORIGINS])
{
	WRITE_ONCE(attachment->covered,
		   attachment->covered & ~(types & attachment->state->filter->types));
	/* If either of these fails, the types just stay as they are: not covered. */
	if (!use_lock_sources(attachment, types, silent))
		use_indirect_sources(attachment);
}

void lm_attachment_release(struct lm_attachment *attachment)
{
	while (attachment->nr_sources) {
		struct lm_source *source = attachment->sources[--attachment->nr_sources];

		if (!--source->users)
			source->detach(source);
	}
}

u64 lm_attachment_missed(const struct lm_attachment *attachment)
{
	/* Pairs with use(). */
	unsigned int count = smp_load_acquire(&attachment->nr_sources);
	u64 missed = 0;

	while (count--)
		missed += missed_by(attachment->sources[count]);
	return missed - min(missed, READ_ONCE(attachment->missed_before));
}
