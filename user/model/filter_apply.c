// SPDX-License-Identifier: GPL-2.0
/* Applies filters to a snapshot, and checks that the names in them occur in it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "model/stall.h"
#include "model/symbol_term.h"
#include "model/type.h"
#include "util/error.h"

/* A filter, made ready to test rows. */
struct matcher {
	const struct filter *filter;
	uint32_t which;			/* the FILTER_* to apply */
	const char **cgroups;		/* sanitized, like the names in the rows */
	struct symbol_terms symbols;
	struct snapshot *snapshot;	/* the one being filtered, or NULL */
	struct row_table unsure;	/* see find_unsure() */
};

/* Whether @key matches item number @item of one of the filter's lists. */
typedef bool (*item_test_fn)(const struct matcher *matcher, const struct row_key *key, size_t item);

static void matcher_init(struct matcher *matcher, const struct filter *filter, uint32_t which)
{
	*matcher = (struct matcher){
		.filter = filter,
		.which = which & filter_given(filter),
		.cgroups = xcalloc(filter->cgroups.count, sizeof(*matcher->cgroups)),
	};
	for (size_t i = 0; i < filter->cgroups.count; i++)
		matcher->cgroups[i] = intern_sanitized(filter->cgroups.items[i],
						       strlen(filter->cgroups.items[i]));
	if (matcher->which & FILTER_SYMBOLS)
		symbol_terms_init(&matcher->symbols, &filter->symbols);
}

static void matcher_release(struct matcher *matcher)
{
	symbol_terms_release(&matcher->symbols);
	row_table_release(&matcher->unsure);
	free(matcher->cgroups);
}

static bool has_lock(const struct matcher *matcher, const struct row_key *key, size_t item)
{
	const char *term = matcher->filter->locks.items[item];
	uint64_t address;

	return lock_term_matches(term, key->lock, key->cache) ||
	       (key->address && lock_term_address(term, &address) && address == key->address);
}

static bool may_have_lock(const struct matcher *matcher, const struct row_key *key, size_t item)
{
	return lock_term_may_match(matcher->filter->locks.items[item], key->lock);
}

static bool has_cgroup(const struct matcher *matcher, const struct row_key *key, size_t item)
{
	return cgroup_contains(matcher->cgroups[item], key->cgroup);
}

static bool has_pid(const struct matcher *matcher, const struct row_key *key, size_t item)
{
	return key->process.id == matcher->filter->pids.items[item];
}

static bool has_tid(const struct matcher *matcher, const struct row_key *key, size_t item)
{
	return key->task.id == matcher->filter->tids.items[item];
}

static bool has_any(const struct matcher *matcher, const struct row_key *key, item_test_fn test,
		    size_t count)
{
	for (size_t item = 0; item < count; item++) {
		if (test(matcher, key, item))
			return true;
	}
	return false;
}

static bool passes(struct matcher *matcher, const struct row_key *key, uint32_t one)
{
	const struct filter *filter = matcher->filter;

	switch (one) {
	case FILTER_CPUS:
		return key->cpu <= UINT32_MAX && id_list_has(&filter->cpus, (uint32_t)key->cpu);
	case FILTER_TASKS:
		return id_list_has(&filter->pids, key->process.id) ||
		       id_list_has(&filter->tids, key->task.id);
	case FILTER_CGROUPS:
		return has_any(matcher, key, has_cgroup, filter->cgroups.count);
	case FILTER_TYPES:
		return filter->types & BIT(key->type);
	case FILTER_LOCKS:
		return has_any(matcher, key, has_lock, filter->locks.count);
	case FILTER_SYMBOLS:
		return symbol_terms_match(&matcher->symbols, key);
	default:
		return true;
	}
}

/* Whether a row that failed the filter @one might have passed, had it kept more detail. */
static bool is_undecided(const struct matcher *matcher, const struct row_key *key, uint32_t one)
{
	const struct filter *filter = matcher->filter;
	bool cache_unknown = !key->cache && (key->detail || !matcher->snapshot->has_caches);

	if (key->detail && filter_dims(filter, one) & dims_lost_at(key->detail))
		return true;
	return one == FILTER_LOCKS && cache_unknown &&
	       has_any(matcher, key, may_have_lock, filter->locks.count);
}

/* Returns NULL if @key passes, or else the counter in snapshot->left_out for its waits. */
static struct amount *reject(struct matcher *matcher, const struct row_key *key)
{
	struct left_out *left_out = &matcher->snapshot->left_out;
	struct amount *sum = NULL;

	for (uint32_t left = matcher->which; left; left &= left - 1) {
		uint32_t one = left & -left;

		if (passes(matcher, key, one))
			continue;
		if (is_undecided(matcher, key, one))
			sum = &left_out->undecided;
		else if (one == FILTER_SYMBOLS && key->stack->truncated)
			sum = sum ?: &left_out->truncated;
		else
			return &left_out->rejected;
	}
	return sum;
}

static struct row lock_of(const struct row *row)
{
	return (struct row){ .key = { .lock = row->key.lock, .type = row->key.type } };
}

/* Lists the locks that have undecided rows. Those may hold waits that passed in an earlier read. */
static void find_unsure(struct matcher *matcher)
{
	const struct row_table *table = &matcher->snapshot->table;

	for (size_t i = 0; i < table->count; i++) {
		struct row lock = lock_of(table->rows[i]);

		if (table->rows[i]->key.detail &&
		    reject(matcher, &table->rows[i]->key) == &matcher->snapshot->left_out.undecided)
			row_table_add(&matcher->unsure, &lock);
	}
}

static void replace_tally(struct tally *tally, struct tally with)
{
	tally_release(tally);
	*tally = with;
}

/* Reduces @row to the waits that pass, and returns whether any are left. */
static bool keep_row(void *context, struct row *row)
{
	struct matcher *matcher = context;
	const struct filter *filter = matcher->filter;
	struct snapshot *snapshot = matcher->snapshot;
	struct amount *rejected = reject(matcher, &row->key), all = {};
	struct tally part = {};

	if (!rejected && matcher->unsure.count) {
		struct row lock = lock_of(row);

		if (row_table_find(&matcher->unsure, &lock.key))
			rejected = &snapshot->left_out.undecided;
	}

	amount_add(&all, &row->tally);
	if (rejected) {
		amount_sum(rejected, all);
		return false;
	}
	if (matcher->which & FILTER_MIN_WAIT) {
		snapshot->estimated |= !tally_longer(&part, &row->tally, filter->min_wait);
		replace_tally(&row->tally, part);
	}
	if (matcher->which & FILTER_MUTEX_PART && row->key.type == LOCKMON_TYPE_MUTEX) {
		part = (struct tally){};
		tally_part(&part, &row->tally, filter->mutex_part);
		replace_tally(&row->tally, part);
	}
	amount_sum(&snapshot->left_out.rejected,
		   amount_minus(all, (struct amount){ tally_count(&row->tally),
						      tally_total(&row->tally) }));
	return !tally_is_empty(&row->tally);
}

/* Moves the waiters that pass to the front, in their order. The rest stay, for chains. */
static void filter_waiters(struct matcher *matcher, struct snapshot *snapshot, bool only_found)
{
	struct waiter *waiters = snapshot->waiters;
	size_t kept = 0;

	for (size_t i = 0; i < snapshot->waiter_count; i++) {
		struct waiter waiter = waiters[i];

		if ((waiter.found || !only_found) &&
		    (!matcher || waiter.age < matcher->filter->min_wait ||
		     reject(matcher, &waiter.key)))
			continue;
		waiters[i] = waiters[kept];
		waiters[kept++] = waiter;
	}
	snapshot->other_waiter_count += snapshot->waiter_count - kept;
	snapshot->waiter_count = kept;
}

void filter_found_waiters(const struct filter *filter, uint32_t which, struct snapshot *snapshot)
{
	struct matcher matcher;

	if (!filter) {
		filter_waiters(NULL, snapshot, true);
		return;
	}
	matcher_init(&matcher, filter, which);
	matcher.snapshot = snapshot;
	filter_waiters(&matcher, snapshot, true);
	matcher_release(&matcher);
}

/* Returns @key as it would be if the holder in @party were the waiter. */
static struct row_key with_holder_as_task(struct row_key key, const struct row_key *party)
{
	key.task = party->holder;
	key.process = party->holder;
	key.cgroup = party->holder_cgroup;
	return key;
}

/* A stall concerns its holder and its culprit as much as its waiter. */
static bool keep_stall(void *context, const struct stall *stall)
{
	const struct row_key *key = &stall->longest.key;
	struct row_key holder = with_holder_as_task(*key, key);
	struct row_key culprit = with_holder_as_task(*key, &stall->culprit.key);
	struct matcher *matcher = context;

	return stall->longest.age >= matcher->filter->min_wait &&
	       (!reject(matcher, key) || !reject(matcher, &holder) || !reject(matcher, &culprit));
}

/* Matches @terms against every stack, before other filters drop any, to find unmatched terms. */
static void scan_stacks(struct symbol_terms *terms, const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->table.count; i++)
		symbol_terms_match(terms, &snapshot->table.rows[i]->key);
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		symbol_terms_match(terms, &snapshot->waiters[i].key);
	for (size_t i = 0; i < snapshot->stalls.count; i++)
		symbol_terms_match(terms, &snapshot->stalls.items[i].longest.key);
}

void filter_apply(const struct filter *filter, uint32_t which, struct snapshot *snapshot)
{
	struct matcher matcher;

	if (!(which & filter_given(filter)))
		return;
	matcher_init(&matcher, filter, which);
	matcher.snapshot = snapshot;
	if (matcher.which & FILTER_SYMBOLS) {
		scan_stacks(&matcher.symbols, snapshot);
		snapshot->origin.unmatched = symbol_terms_unmatched(&matcher.symbols) ?:
					     snapshot->origin.unmatched;
	}
	if (matcher.which & FILTER_TYPES) {
		snapshot->uncovered = (snapshot->uncovered | snapshot->excluded) & filter->types;
		snapshot->excluded |= TYPES_KNOWN & ~filter->types;
	}
	if (matcher.which & FILTER_LOCKS)
		snapshot->excluded |= TYPES_BLOCKED;
	if (matcher.which & FILTER_MUTEX_PART)
		snapshot->mutex_part = filter->mutex_part;
	if (snapshot->for_counters)
		find_unsure(&matcher);
	row_table_retain(&snapshot->table, keep_row, &matcher);
	filter_waiters(&matcher, snapshot, false);
	stalls_retain(&snapshot->stalls, keep_stall, &matcher);
	matcher_release(&matcher);
}

/* The snapshots that a filter's names are looked for in. */
struct search {
	struct matcher matcher;
	const struct snapshot *snapshots;
	size_t count;
	const char *subject;	/* "the snapshot has no", for messages */
};

static bool occurs(const struct search *search, item_test_fn test, size_t item)
{
	for (size_t at = 0; at < search->count; at++) {
		const struct row_table *table = &search->snapshots[at].table;
		const struct stalls *stalls = &search->snapshots[at].stalls;

		for (size_t i = 0; i < stalls->count; i++) {
			const struct row_key *key = &stalls->items[i].longest.key;
			struct row_key holder = with_holder_as_task(*key, key);
			struct row_key culprit = with_holder_as_task(*key, &stalls->items[i].culprit.key);

			if (test(&search->matcher, key, item) || test(&search->matcher, &holder, item) ||
			    test(&search->matcher, &culprit, item))
				return true;
		}
		for (size_t i = 0; i < table->count; i++) {
			if (test(&search->matcher, &table->rows[i]->key, item))
				return true;
		}
	}
	return false;
}

static int check_cpus(const struct search *search, const struct id_list *cpus)
{
	uint32_t most = 0;

	for (size_t at = 0; at < search->count; at++)
		most = MAX(most, search->snapshots[at].origin.cpus);
	for (size_t i = 0; most && i < cpus->count; i++) {
		if (cpus->items[i] >= most)
			return fail("the snapshot's host has no CPU %" PRIu32, cpus->items[i]);
	}
	return 0;
}

static int check_ids(const struct search *search, const struct id_list *ids, item_test_fn test,
		     const char *what)
{
	for (size_t i = 0; i < ids->count; i++) {
		if (!occurs(search, test, i))
			return fail("%s waits by %s %" PRIu32, search->subject, what,
				    ids->items[i]);
	}
	return 0;
}

static int check_cgroups(const struct search *search, const struct string_list *cgroups)
{
	for (size_t i = 0; i < cgroups->count; i++) {
		if (!occurs(search, has_cgroup, i))
			return fail("%s waits in cgroup '%s'; --by cgroup lists those that have some",
				    search->subject, cgroups->items[i]);
	}
	return 0;
}

/* Every kernel has these, so they cannot be typos. */
static bool exists_on_every_kernel(const char *term)
{
	return !strcmp(term, "mmap_lock") || !strcmp(term, "siglock") ||
	       !strcmp(term, "rq_lock") || !strcmp(term, "zone_lock");
}

static int check_locks(const struct search *search, const struct string_list *locks)
{
	for (size_t i = 0; i < locks->count; i++) {
		const char *term = locks->items[i];
		uint64_t address;

		if (exists_on_every_kernel(term) || occurs(search, has_lock, i))
			continue;
		if (lock_term_address(term, &address) && lock_is_address(address) &&
		    !search->snapshots->origin.raw_addresses)
			return fail("%s kernel addresses; give -L an id from --by address, or record with --addresses",
				    search->subject);
		return fail("%s waits on lock '%s'; --by lock lists those that have some",
			    search->subject, term);
	}
	return 0;
}

static int check_symbols(struct search *search)
{
	const char *unmatched;

	for (size_t at = 0; at < search->count; at++)
		scan_stacks(&search->matcher.symbols, &search->snapshots[at]);
	unmatched = symbol_terms_unmatched(&search->matcher.symbols);
	return unmatched ? fail("%s stack that matches -S %s", search->subject, unmatched) : 0;
}

int filter_check_names(const struct filter *filter, uint32_t which,
		       const struct snapshot *snapshots, size_t count)
{
	struct search search = {
		.snapshots = snapshots,
		.count = count,
		.subject = count > 1 ? "the snapshots have no" : "the snapshot has no",
	};
	bool failed;

	matcher_init(&search.matcher, filter, which);
	which = search.matcher.which;
	failed = (which & FILTER_CPUS && check_cpus(&search, &filter->cpus)) ||
		 (which & FILTER_TASKS && (check_ids(&search, &filter->pids, has_pid, "process") ||
					   check_ids(&search, &filter->tids, has_tid, "thread"))) ||
		 (which & FILTER_CGROUPS && check_cgroups(&search, &filter->cgroups)) ||
		 (which & FILTER_LOCKS && check_locks(&search, &filter->locks)) ||
		 (which & FILTER_SYMBOLS && check_symbols(&search));
	matcher_release(&search.matcher);
	return failed ? -1 : 0;
}
