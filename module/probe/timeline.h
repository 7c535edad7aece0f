/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers what tasks have recently been doing. Often a holder is known only when it lets go
 * of its lock, and by then its stack no longer shows where it spent the time.
 *
 * A task's timeline is a few spells. One is added for each tick that finds the task in the
 * kernel, and for each millisecond or more that it spends off its CPU. Older spells are merged
 * to make room, and the tasks that have been quiet for longest lose their timelines. They are
 * written only while some capture has a use for them: see lm_active_wants_timelines().
 *
 * Probe context; lm_timeline_profile() may also be called in process context.
 * control/timeline.c owns the tables, which all CPUs share. A writer that finds a timeline
 * busy gives up, and a reader discards one that changed as it was read.
 */
#ifndef LM_PROBE_TIMELINE_H
#define LM_PROBE_TIMELINE_H

#include <linux/ptrace.h>

#include "probe/profile.h"

/* A hold of this length has a profile. A shorter one has only the stack at which it ended. */
#define LM_LONG_HOLD_NS		NSEC_PER_MSEC

#define LM_SPELLS		8
#define LM_TIMELINE_BITS	8
#define LM_ABSENCE_BITS		10

/*
 * @length of the time between @from and @to is put down to @activity. If spells were merged,
 * @lead is how much more of it was in that activity's state than in others.
 */
struct lm_spell {
	u64 from;
	u64 to;
	u64 length;
	u64 lead;
	struct lm_activity activity;
};

struct lm_timeline {
	u32 sequence;	/* odd while it is being written */
	pid_t id;
	unsigned int count;
	struct lm_spell spells[LM_SPELLS];
};

/**
 * struct lm_absence - the last time that a task was off its CPU. Tasks with one hash share it.
 * @from: when it was switched out
 * @to: when it was switched in again, or 0
 * @id: the task
 * @unsampled: the time in its short absences that are in no spell yet
 * @state: enum lockmon_state
 */
struct lm_absence {
	u64 from;
	u64 to;
	pid_t id;
	u32 unsampled;
	enum lockmon_state state;
};

struct lm_timelines {
	u64 since;	/* context switches before this were not noted */
	u64 spun_at;	/* when a tick last found a task spinning */
	struct lm_absence absences[BIT(LM_ABSENCE_BITS)];
	struct lm_timeline timelines[BIT(LM_TIMELINE_BITS)];
};

/* NULL unless a capture needs them. It is freed only after an RCU grace period. */
extern struct lm_timelines *lm_timelines;

/* Call this when context switches begin to be noted again. */
static inline void lm_timelines_resume(u64 now)
{
	struct lm_timelines *all = READ_ONCE(lm_timelines);

	if (all)
		WRITE_ONCE(all->since, now);
}

/* For sched_switch. @prev is leaving the CPU in @state. */
void lm_timeline_switch(const struct task_struct *prev, unsigned int state, struct task_struct *next);
/*
 * For a tick that interrupted the current task at @regs. It is noted if it is @wanted, or if any
 * CPU has lately been @spinning. Call it inside lm_probe_enter().
 */
void lm_timeline_tick(const struct pt_regs *regs, bool wanted, bool spinning, u64 now);

/* Adds to @profile what the task with the global @id did between @from and @to. */
void lm_timeline_profile(struct lm_profile *profile, pid_t id, u64 from, u64 to);
/* Returns the state in which that task spent most of a short period that has just ended. */
enum lockmon_state lm_timeline_state(pid_t id, u64 from, u64 to);
/* Returns a time since which that task, which is off its CPU, has been. */
u64 lm_timeline_absent_since(pid_t id);

#endif /* LM_PROBE_TIMELINE_H */
