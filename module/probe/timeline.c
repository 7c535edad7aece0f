// SPDX-License-Identifier: GPL-2.0
#include "compat/sched.h"
#include "probe/clock.h"
#include "probe/cpu_state.h"
#include "probe/stack.h"
#include "probe/timeline.h"
#include "util/token_bucket.h"

/* A CPU samples up to 10,000 absences a second. Very long ones are rare, and always sampled. */
#define SAMPLE_COST_NS		(100 * NSEC_PER_USEC)
#define SAMPLE_BURST_NS		(10 * NSEC_PER_MSEC)
#define VERY_LONG_NS		(100 * NSEC_PER_MSEC)

struct sampler {
	struct lm_token_bucket rate;
	unsigned long scratch[LOCKMON_HOLDER_DEPTH + LM_PROBE_FRAMES];
};

static DEFINE_PER_CPU(struct sampler, samplers);
struct lm_timelines *lm_timelines __read_mostly;

static struct lm_absence *absence_of(struct lm_timelines *all, pid_t id)
{
	return &all->absences[id % BIT(LM_ABSENCE_BITS)];
}

static u64 last_used(const struct lm_timeline *timeline)
{
	unsigned int count = READ_ONCE(timeline->count);

	return count ? READ_ONCE(timeline->spells[count - 1].to) : 0;
}

/* A task may have either of two timelines. Returns its own, or else the one to take over. */
static struct lm_timeline *timeline_for(struct lm_timelines *all, pid_t id)
{
	struct lm_timeline *pair = &all->timelines[2 * hash_32(id, LM_TIMELINE_BITS - 1)];

	if (READ_ONCE(pair[0].id) == id || READ_ONCE(pair[1].id) == id)
		return pair + (READ_ONCE(pair[1].id) == id);
	return pair + (last_used(&pair[1]) < last_used(&pair[0]));
}

/*
 * The state that most of the time was spent in wins, and otherwise the longer spell does. Of two
 * ticks' stacks, the later is preferred, since the earlier may be from before the task had the lock.
 */
static void merge(struct lm_spell *spell, const struct lm_spell *next)
{
	bool same = spell->activity.state == next->activity.state;
	u64 weight = next->length << (next->activity.state == LOCKMON_STATE_RUNNING);

	if (same ? weight > spell->length : next->lead > spell->lead)
		spell->activity = next->activity;
	spell->lead = same ? spell->lead + next->lead :
			     max(spell->lead, next->lead) - min(spell->lead, next->lead);
	spell->length += next->length;
	spell->to = next->to;
}

/* Merges the two neighbours that are shortest for their age. */
static void make_room(struct lm_timeline *timeline, u64 now)
{
	struct lm_spell *spell, *best = timeline->spells, *last = best + LM_SPELLS - 1;
	u64 least = U64_MAX, size;

	for (spell = timeline->spells; spell < last; spell++) {
		size = div64_u64((spell[1].to - min(spell[1].to, spell->from)) << 8,
				 max_t(s64, now - spell->from, 1));
		if (size < least) {
			least = size;
			best = spell;
		}
	}
	merge(best, best + 1);
	for (spell = best + 1; spell < last; spell++)
		*spell = spell[1];
	WRITE_ONCE(timeline->count, LM_SPELLS - 1);
}

static void add_spell(struct lm_timelines *all, pid_t id, const struct lm_activity *activity,
		      u64 from, u64 to)
{
	struct lm_timeline *timeline = timeline_for(all, id);
	u32 sequence = READ_ONCE(timeline->sequence) & ~1U;

	if (cmpxchg(&timeline->sequence, sequence, sequence + 1) != sequence)
		return;
	if (timeline->id != id) {
		WRITE_ONCE(timeline->id, id);
		WRITE_ONCE(timeline->count, 0);
	}
	if (timeline->count == LM_SPELLS)
		make_room(timeline, to);
	timeline->spells[timeline->count] = (struct lm_spell){
		from, to, to - from, to - from, *activity
	};
	WRITE_ONCE(timeline->count, timeline->count + 1);
	/* Pairs with lm_timeline_profile(). */
	smp_store_release(&timeline->sequence, sequence + 2);
}

/* @task, which is about to run, has been off its CPU since @from. */
static noinline void sample_absence(struct lm_timelines *all, struct task_struct *task,
				    enum lockmon_state state, u64 from, u64 now)
{
	struct sampler *sampler = raw_cpu_ptr(&samplers);
	struct lm_activity activity = { .state = state };
	u64 woken = now - min(lm_task_ready_for(task), now - from);

	if (now - from < VERY_LONG_NS &&
	    !lm_token_bucket_take(&sampler->rate, now, SAMPLE_COST_NS, SAMPLE_BURST_NS))
		return;
	lm_activity_set_depth(&activity, lm_stack_save_of(task, activity.frames, LOCKMON_HOLDER_DEPTH,
							  sampler->scratch));
	if (state != LOCKMON_STATE_THROTTLED && now - woken >= LM_LONG_HOLD_NS) {
		if (woken > from)
			add_spell(all, task->pid, &activity, from, woken);
		activity.state = LOCKMON_STATE_RUNNABLE;
		from = woken;
	}
	add_spell(all, task->pid, &activity, from, now);
}

static u64 absent_since(const struct lm_timelines *all, const struct lm_absence *absence)
{
	/* If another task has taken the entry, it did so after this one had left. */
	return max(READ_ONCE(absence->from), READ_ONCE(all->since));
}

static __always_inline void arrive(struct lm_timelines *all, struct task_struct *task, u64 now)
{
	struct lm_absence *absence = absence_of(all, task->pid);
	u64 length = now - min(absent_since(all, absence), now);
	bool own = absence->id == task->pid && absence->from >= READ_ONCE(all->since);

	if (likely(own)) {
		absence->to = now;
		/* Many short absences can add up to most of a hold, so every so often take one. */
		length += absence->unsampled;
		absence->unsampled = length < LM_LONG_HOLD_NS ? length : 0;
	}
	/* A new task has not been anywhere. */
	if (unlikely(length >= LM_LONG_HOLD_NS) && lm_task_switches(task))
		sample_absence(all, task, own ? absence->state : lm_task_last_sleep_state(task),
			       now - length, now);
}

void lm_timeline_switch(const struct task_struct *prev, unsigned int state, struct task_struct *next)
{
	struct lm_timelines *all = READ_ONCE(lm_timelines);
	struct lm_absence *absence;
	u64 now;

	if (!all || !lm_probe_claim())
		return;
	now = lm_event_time();
	if (next->pid)
		arrive(all, next, now);
	if (prev->pid) {
		absence = absence_of(all, prev->pid);
		if (unlikely(absence->id != prev->pid))
			*absence = (struct lm_absence){ .id = prev->pid };
		absence->from = now;
		absence->to = 0;
		absence->state = lm_task_off_cpu_state(prev, state);
	}
	lm_probe_unclaim();
}

void lm_timeline_tick(const struct pt_regs *regs, bool wanted, bool spinning, u64 now)
{
	struct lm_activity activity = { .state = LOCKMON_STATE_RUNNING };
	struct lm_timelines *all = READ_ONCE(lm_timelines);

	if (!all || !current->pid)
		return;
	if (spinning)
		WRITE_ONCE(all->spun_at, now);
	else if (!wanted && (s64)(now - READ_ONCE(all->spun_at)) > 2 * TICK_NSEC)
		return;
	activity.depth = lm_stack_save_interrupted(activity.frames, LOCKMON_HOLDER_DEPTH,
						   instruction_pointer((struct pt_regs *)regs),
						   raw_cpu_ptr(&samplers)->scratch);
	/* The unwinder cannot get out of some trampolines. The other samples will stand in. */
	if (activity.depth > 1)
		add_spell(all, current->pid, &activity, now - TICK_NSEC, now);
}

void lm_timeline_profile(struct lm_profile *profile, pid_t id, u64 from, u64 to)
{
	struct lm_timelines *all = READ_ONCE(lm_timelines);
	const struct lm_timeline *timeline;
	unsigned int i;
	u32 sequence;

	if (!all)
		return;
	timeline = timeline_for(all, id);
	/* Pairs with add_spell(). */
	sequence = smp_load_acquire(&timeline->sequence);
	if (sequence & 1 || READ_ONCE(timeline->id) != id)
		return;
	for (i = 0; i < READ_ONCE(timeline->count); i++) {
		struct lm_spell spell = timeline->spells[i];
		u64 first = max(from, spell.from), last = min(to, spell.to);

		/* The copy is whole only if no writer has begun since the sequence was read. */
		smp_rmb();
		if (READ_ONCE(timeline->sequence) != sequence)
			return;
		if (first < last)
			lm_profile_add(profile, &spell.activity,
				       (last - first) * div64_u64(spell.length << 8,
								  spell.to - spell.from) >> 8);
	}
}

enum lockmon_state lm_timeline_state(pid_t id, u64 from, u64 to)
{
	struct lm_timelines *all = READ_ONCE(lm_timelines);
	const struct lm_absence *absence;
	s64 overlap;

	if (!all)
		return LOCKMON_STATE_UNKNOWN;
	absence = absence_of(all, id);
	overlap = min(to, absence->to ?: to) - max(from, absence->from);
	return absence->id == id && 2 * overlap > (s64)(to - from) ? absence->state :
								     LOCKMON_STATE_RUNNING;
}

u64 lm_timeline_absent_since(pid_t id)
{
	struct lm_timelines *all = READ_ONCE(lm_timelines);

	return all ? absent_since(all, absence_of(all, id)) : 0;
}
