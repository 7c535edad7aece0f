// SPDX-License-Identifier: GPL-2.0
#include "probe/account.h"
#include "probe/clock.h"
#include "probe/dims.h"
#include "probe/owner.h"
#include "probe/timeline.h"

static __always_inline void add_time(struct lockmon_times *times, u64 time, u64 part)
{
	if (!times->count++ || unlikely(time < times->min))
		times->min = time;
	if (unlikely(time > times->max))
		times->max = time;
	times->total += part;
}

/* A wait's length and spinning time, or one holder's part of them. */
struct span {
	u64 time;
	u64 spin;
};

static __always_inline struct span span_until(const struct lm_waiter *waiter, u64 until)
{
	u64 time = until - waiter->began;
	s64 spin;

	if (waiter->key.type != LOCKMON_TYPE_MUTEX)
		return (struct span){ time, 0 };
	/* The scheduler shows only the sleep. The spinning is sampled. */
	if (waiter->flags & LM_WAITER_ASLEEP)
		return (struct span){ time, 0 };
	spin = waiter->spun + (waiter->flags & LM_WAITER_SPINNING ? until : 0);
	return (struct span){ time, min_t(u64, max_t(s64, spin, 0), time) };
}

/* Counts a wait of length @whole in @tally, but adds only @part of it to the totals. */
static __always_inline void add_wait(struct lm_tally *tally, const struct lm_waiter *waiter,
				     struct span whole, struct span part)
{
	if (unlikely(whole.time >= tally->wait.max)) {
		tally->worst_began = waiter->began;
		tally->worst = waiter->actor;
	}
	add_time(&tally->wait, whole.time, part.time);
	if (unlikely(waiter->flags & LM_WAITER_FAILED))
		tally->failed++;
	if (waiter->key.type != LOCKMON_TYPE_MUTEX)
		return;
	add_time(&tally->spin, whole.spin, part.spin);
	if (waiter->flags & LM_WAITER_SLEPT)
		add_time(&tally->sleep, whole.time - whole.spin, part.time - part.spin);
}

/* Adds a holder's part of a wait to the totals, when another row has the count. */
static void add_part(struct lm_tally *tally, const struct lm_waiter *waiter, struct span part)
{
	tally->wait.total += part.time;
	if (waiter->key.type == LOCKMON_TYPE_MUTEX) {
		tally->spin.total += part.spin;
		tally->sleep.total += part.time - part.spin;
	}
}

/* This is inlined so that, in a probe, the call of @row is a direct call. */
static __always_inline void
add_rows(const struct lm_probe_state *state, const struct lm_waiter *waiter, u64 until,
	 struct lm_workspace *workspace, struct lm_sink *sink,
	 struct lm_tally *(*row)(struct lm_sink *sink, const struct lm_key *key, s64 wait))
{
	u64 *end_of_key = lm_dims_write_key(workspace->key, waiter, state->dims);
	struct span whole = span_until(waiter, until);
	struct lm_split *split = workspace->split;
	struct lm_share *share, *largest, *end;

	if (!state->holders) {
		add_wait(row(sink, workspace->key, whole.time), waiter, whole, whole);
		return;
	}
	split->waiter = waiter;
	split->until = until;
	split->spun = whole.spin;
	lm_holders_split(state->holders, split);
	largest = split->shares;
	end = split->shares + split->count;
	for (share = split->shares + 1; share < end; share++)
		if (share->time > largest->time)
			largest = share;
	for (share = split->shares; share < end; share++) {
		struct span part = { share->time, share->spin };
		struct lm_tally *tally;

		lm_dims_write_holder(workspace->key, end_of_key, &share->holder, &share->activity,
				     state->dims);
		tally = row(sink, workspace->key, share == largest ? whole.time : -1);
		if (share == largest)
			add_wait(tally, waiter, whole, part);
		else
			add_part(tally, waiter, part);
		if (share->hold)
			add_time(&tally->hold, share->hold, share->hold);
	}
}

void lm_account_in_progress(const struct lm_probe_state *state, const struct lm_waiter *waiter,
			    u64 now, struct lm_workspace *workspace, struct lm_sink *sink)
{
	add_rows(state, waiter, lm_account_until(waiter, now), workspace, sink, sink->row);
}

/* The CPU sees all that the fold did before it gave this table. */
static __always_inline void unpark_table(struct lm_probe_cpu *cpu)
{
	cpu->table = xchg_acquire(&cpu->parked, NULL);
}

static __always_inline void park_table(struct lm_probe_cpu *cpu)
{
	/* Pairs with lm_collect_table(). */
	smp_store_release(&cpu->parked, cpu->table);
}

static void ask_for_fold(struct lm_probe_state *state, const struct lm_probe_cpu *cpu)
{
	cpumask_set_cpu(cpu->id, &state->wants_fold);
	/* A CPU that is going offline might never run the irq_work. */
	if (cpu_online(raw_smp_processor_id()))
		irq_work_queue(state->fold_request);
}

static noinline struct lm_table_row *search(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
					    const struct lm_key *key, u32 hash)
{
	struct lm_table *table = cpu->table, *borrowed;
	struct lm_table_row *row;

	if (!cpumask_test_cpu(cpu->id, &state->has_rows))
		cpumask_set_cpu(cpu->id, &state->has_rows);

	if (unlikely(table == state->no_table)) {
		ask_for_fold(state, cpu);
	} else {
		row = lm_table_search(table, key, hash);
		if (!table->fold_asked && lm_table_is_filling(table)) {
			table->fold_asked = true;
			ask_for_fold(state, cpu);
		}
		if (row)
			return row;
	}

	borrowed = lm_reserve_take(&state->reserve);
	if (borrowed) {
		borrowed->filled = table;
		cpu->table = borrowed;
		return lm_table_search(borrowed, key, hash);
	}

	/* What is written to this row is never read. */
	if (table == state->no_table)
		row = lm_table_at(table, table->first_row);
	else
		row = lm_table_coarse_row(table, key);
	if (table == state->no_table || lm_key_is_undecidable(&row->key, state->filter->types))
		this_cpu_inc(state->cpu->lost[LOCKMON_LOST_OVERFLOW]);
	return row;
}

static __always_inline struct lm_table_row *find_row(struct lm_probe_state *state,
						     struct lm_probe_cpu *cpu,
						     const struct lm_key *key)
{
	u32 hash = lm_key_hash(key);

	return lm_table_hit(cpu->table, key, hash) ?: search(state, cpu, key, hash);
}

struct table_sink {
	struct lm_sink sink;
	struct lm_probe_state *state;
	struct lm_probe_cpu *cpu;
};

static struct lm_tally *table_sink_row(struct lm_sink *sink, const struct lm_key *key, s64 wait)
{
	struct table_sink *to = container_of(sink, struct table_sink, sink);
	struct lm_table_row *row = find_row(to->state, to->cpu, key);

	if (wait >= 0)
		lm_table_row_add_to_histogram(row, wait);
	return &row->tally;
}

static noinline void count_by_holders(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
				      const struct lm_waiter *waiter, u64 until)
{
	struct table_sink to = { .state = state, .cpu = cpu };

	cpu->workspace.split->slot = waiter;
	add_rows(state, waiter, until, &cpu->workspace, &to.sink, table_sink_row);
}

/* Writes the waiter's key to the workspace. A row for each holder would cost more than the wait. */
static noinline void write_short_key(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
				     const struct lm_waiter *waiter)
{
	static const struct lm_handover nobody;
	struct lm_key *key = cpu->workspace.key;
	u64 *at = lm_dims_write_key(key, waiter, state->dims);
	const struct lm_handover *entry = lm_holders_noted(state->holders, waiter, waiter);

	if (likely(entry)) {
		lm_dims_write_holder(key, at, &entry->holder, lm_holders_activity(state->holders, entry),
				     state->dims);
		if (likely(lm_holders_still_noted(entry, waiter)))
			return;
	}
	lm_dims_write_holder(key, at, &nobody.holder, &nobody.profile.parts[0].activity, state->dims);
}

/* Returns the wait's length, or 0 if the capture does not want it. */
static __always_inline u64 count(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
				 const struct lm_waiter *waiter)
{
	u64 until = lm_account_until(waiter, waiter->ended);
	const struct lm_key *key = &waiter->key;
	struct lm_table_row *row;
	struct span whole;

	if (unlikely(state->dims & LM_EXTRA_DIMS)) {
		if (!state->holders) {
			lm_dims_write_key(cpu->workspace.key, waiter, state->dims);
		} else if (!lm_account_wants(state, waiter, until)) {
			return 0;
		} else if (until - waiter->began < LM_LONG_HOLD_NS && !lm_type_spins(waiter->key.type)) {
			write_short_key(state, cpu, waiter);
		} else {
			count_by_holders(state, cpu, waiter, until);
			return until - waiter->began;
		}
		key = cpu->workspace.key;
	}
	if (unlikely(until - waiter->began < state->filter->min_wait))
		return 0;
	row = find_row(state, cpu, key);
	lm_table_row_add_to_histogram(row, until - waiter->began);
	whole = span_until(waiter, until);
	add_wait(&row->tally, waiter, whole, whole);
	return whole.time;
}

void lm_account_ended(struct lm_probe_state *state, struct lm_probe_cpu *cpu)
{
	unpark_table(cpu);
	while (cpu->next_ended != cpu->ended) {
		struct lm_waiter *waiter = cpu->next_ended[-1];

		if (likely(count(state, cpu, waiter) < state->watchdog.threshold) ||
		    !lm_watchdog_keep(&state->watchdog, waiter, cpu->long_spin))
			lm_waiter_release(&state->waiters, waiter);
		/*
		 * Update the table before the queue, so that a fold on another CPU sees
		 * the wait in at least one of them.
		 */
		smp_store_release(&cpu->next_ended, cpu->next_ended - 1);
	}
	park_table(cpu);
}

void lm_account_woken(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
		      struct lm_probe_cpu *from)
{
	struct lm_waiter *waiter = READ_ONCE(from->woken.waiter);

	if (!waiter)
		return;

	/*
	 * Queue it first, so that a reader on another CPU sees the wait in one place or the
	 * other. The queue is never left full.
	 */
	*cpu->next_ended = waiter;
	WRITE_ONCE(cpu->next_ended, cpu->next_ended + 1);
	if (likely(cmpxchg(&from->woken.waiter, waiter, NULL) == waiter))
		lm_account_ended(state, cpu);
	else
		WRITE_ONCE(cpu->next_ended, cpu->next_ended - 1);
}

/* Nobody spins for a holder that is not running, so that one's last tick says where it is. */
static void set_spun_holder(const struct lm_probe_state *state, struct lm_probe_cpu *cpu,
			    u64 *at, const struct lm_waiter *waiter)
{
	struct lm_profile *profile = &cpu->workspace.split->copies[0].profile;
	struct lm_share *share = cpu->workspace.split->shares;
	bool spins = lm_type_spins(waiter->key.type);
	const struct task_struct *task;
	u64 now = lm_event_time();
	unsigned long owner = LM_OWNER_UNKNOWN;

	if (waiter->lock)
		owner = spins ? (unsigned long)lm_suspect_of(&state->suspects, waiter->lock, now) :
				lm_owner_read(waiter->lock, waiter->key.type);
	task = lm_holder_describe_owner(&share->holder, owner, &state->holders->form);
	if (task && spins)
		share->holder.actor.kind = LOCKMON_ACTOR_PROBABLE_TASK;
	profile->count = 0;
	if (task)
		lm_timeline_profile(profile, task->pid, now - 2 * TICK_NSEC, now);
	share->activity = (struct lm_activity){};
	if (profile->count && profile->parts[profile->count - 1].activity.state == LOCKMON_STATE_RUNNING)
		share->activity = profile->parts[profile->count - 1].activity;
	share->activity.state = task ? LOCKMON_STATE_RUNNING : LOCKMON_STATE_UNKNOWN;
	lm_dims_write_holder(cpu->workspace.key, at, &share->holder, &share->activity, state->dims);
}

void lm_account_sample(struct lm_probe_state *state, struct lm_probe_cpu *cpu,
		       const struct lm_waiter *waiter, u64 time)
{
	const struct lm_key *key = &waiter->key;
	u64 *at;

	if (state->dims & LM_EXTRA_DIMS) {
		at = lm_dims_write_key(cpu->workspace.key, waiter, state->dims);
		key = cpu->workspace.key;
		if (state->holders)
			set_spun_holder(state, cpu, at, waiter);
	}
	unpark_table(cpu);
	find_row(state, cpu, key)->tally.sampled += time;
	park_table(cpu);
}
