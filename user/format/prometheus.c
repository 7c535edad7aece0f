// SPDX-License-Identifier: GPL-2.0
/*
 * Prometheus's text format. Counters include only finished waits, because a counter must
 * never fall, and a wait in progress can still be dropped or move to another row.
 */
#include <inttypes.h>
#include <string.h>

#include "format/format.h"
#include "format/quote.h"
#include "model/capture_info.h"
#include "model/stall.h"
#include "model/type.h"
#include "util/error.h"

#define DISTRIBUTION	"lockmon_wait_duration_seconds"
#define RECENT_NS	(300 * NSEC_PER_SEC)

static const struct quoting in_label = { "\\\"", { "\\\\", "\\\"" }, NULL };

/*
 * Bucket bounds, as powers of two in nanoseconds. They fall on the module's own bucket
 * bounds, so the counts are exact, and are the closest to each power of ten from 1 us to 10
 * s.
 */
static const unsigned int bound_shifts[] = { 10, 13, 17, 20, 23, 27, 30, 33 };

struct family {
	const char *name;
	const char *type;
	const char *help;
	enum unit unit;
	uint64_t (*value)(const struct tally *tally);
};

static uint64_t finished_count(const struct tally *tally)
{
	return tally->finished[PART_WHOLE].count;
}

static uint64_t finished_total(const struct tally *tally)
{
	return tally->finished[PART_WHOLE].total;
}

static uint64_t total_with_sampled(const struct tally *tally)
{
	return capped_sum(finished_total(tally), tally->sampled);
}

static uint64_t failed_count(const struct tally *tally)
{
	return tally->failed;
}

static uint64_t waiter_count(const struct tally *tally)
{
	return tally->in_progress[PART_WHOLE].count;
}

static uint64_t oldest_wait(const struct tally *tally)
{
	return waiter_count(tally) ? tally->in_progress[PART_WHOLE].max : 0;
}

static const struct family lock_families[] = {
	{ "lockmon_waits_total", "counter", "Finished waits for a kernel lock.",
	  UNIT_NUMBER, finished_count },
	{ "lockmon_wait_seconds_total", "counter", "Time in finished waits and sampled spinning.",
	  UNIT_NS, total_with_sampled },
	{ "lockmon_failed_waits_total", "counter", "Waits that ended without the lock.",
	  UNIT_NUMBER, failed_count },
	{ "lockmon_waiters", "gauge", "Waits in progress.",
	  UNIT_NUMBER, waiter_count },
	{ "lockmon_oldest_wait_seconds", "gauge", "Age of the oldest wait in progress, or 0.",
	  UNIT_NS, oldest_wait },
};

static const struct family cgroup_families[] = {
	{ "lockmon_cgroup_waits_total", "counter", "Finished waits, by the waiter's cgroup.",
	  UNIT_NUMBER, finished_count },
	{ "lockmon_cgroup_wait_seconds_total", "counter",
	  "Time in finished waits and sampled spinning, by the waiter's cgroup.",
	  UNIT_NS, total_with_sampled },
};

static const struct family blocked_families[] = {
	{ "lockmon_blocked_waits_total", "counter",
	  "Finished uninterruptible sleeps that were not for a lock.", UNIT_NUMBER, finished_count },
	{ "lockmon_blocked_seconds_total", "counter", "Time spent in finished blocked waits.",
	  UNIT_NS, finished_total },
	{ "lockmon_blocked_tasks", "gauge", "Blocked waits in progress.",
	  UNIT_NUMBER, waiter_count },
	{ "lockmon_oldest_blocked_seconds", "gauge",
	  "Age of the oldest blocked wait in progress, or 0.", UNIT_NS, oldest_wait },
};

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Use integers, because a double would lose nanoseconds from a large total. */
static void put_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, "%" PRIu64 ".%09" PRIu64, ns / NSEC_PER_SEC, ns % NSEC_PER_SEC);
}

static void end_line(FILE *out, enum unit unit, uint64_t value)
{
	if (unit == UNIT_NS)
		put_seconds(out, value);
	else
		fprintf(out, "%" PRIu64, value);
	putc('\n', out);
}

/* Prints a series up to the end of its last label's value, without the closing quote. */
static void begin_series(FILE *out, const char *name, const struct row_key *key)
{
	fputs(name, out);
	fputs("{lock=\"", out);
	put_quoted(out, key->lock, &in_label);
	fputs("\",type=\"", out);
	fputs(type_name(key->type), out);
	if (key->cgroup) {
		fputs("\",cgroup=\"", out);
		put_quoted(out, key->cgroup, &in_label);
	}
}

static void end_series(FILE *out, enum unit unit, uint64_t value)
{
	fputs("\"} ", out);
	end_line(out, unit, value);
}

/* A lock that was retired into "other" can still have waiters, and must not show a count of 0. */
static bool has_counters(const struct tally *tally)
{
	return finished_count(tally) || total_with_sampled(tally);
}

static void print_family(FILE *out, const struct family *family, const struct row_table *table)
{
	print_heading(out, family->name, family->type, family->help);
	for (size_t i = 0; i < table->count; i++) {
		if (!strcmp(family->type, "counter") && !has_counters(&table->rows[i]->tally))
			continue;
		begin_series(out, family->name, &table->rows[i]->key);
		end_series(out, family->unit, family->value(&table->rows[i]->tally));
	}
}

static void print_distribution(FILE *out, const struct row *row)
{
	const struct tally *tally = &row->tally;
	unsigned int bucket = 0;
	uint64_t below = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bound_shifts); i++) {
		uint64_t bound = (UINT64_C(1) << bound_shifts[i]) - 1;

		while (bucket <= lockmon_bucket(bound))
			below = capped_sum(below, histogram_count(&tally->histogram, bucket++));
		begin_series(out, DISTRIBUTION "_bucket", &row->key);
		fputs("\",le=\"", out);
		put_seconds(out, bound);
		end_series(out, UNIT_NUMBER, below);
	}
	begin_series(out, DISTRIBUTION "_bucket", &row->key);
	fputs("\",le=\"+Inf", out);
	end_series(out, UNIT_NUMBER, finished_count(tally));
	begin_series(out, DISTRIBUTION "_sum", &row->key);
	end_series(out, UNIT_NS, finished_total(tally));
	begin_series(out, DISTRIBUTION "_count", &row->key);
	end_series(out, UNIT_NUMBER, finished_count(tally));
}

static void print_locks(FILE *out, const struct row_table *locks)
{
	for (size_t i = 0; i < ARRAY_SIZE(lock_families); i++)
		print_family(out, &lock_families[i], locks);

	print_heading(out, DISTRIBUTION, "histogram", "Lengths of finished waits.");
	for (size_t i = 0; i < locks->count; i++) {
		const struct row *row = locks->rows[i];

		/* The spinning or sleeping part of a wait has no distribution. */
		if (row->tally.histogram.mask || (has_counters(&row->tally) && !finished_count(&row->tally)))
			print_distribution(out, row);
	}
}

/* Cgroups have their own metrics, because a histogram for each would be too many series. */
static void print_locks_and_cgroups(FILE *out, const struct row_table *cgroups)
{
	struct row_table locks = {};

	for (size_t i = 0; i < cgroups->count; i++) {
		struct row row = *cgroups->rows[i];

		row.key.cgroup = NULL;
		row_table_add(&locks, &row);
	}
	print_locks(out, &locks);
	row_table_release(&locks);

	for (size_t i = 0; i < ARRAY_SIZE(cgroup_families); i++)
		print_family(out, &cgroup_families[i], cgroups);
}

static void print_blocked(FILE *out, const struct view *blocked)
{
	uint32_t types = snapshot_types(blocked->snapshot) & TYPES_BLOCKED;
	struct tally sums[LOCKMON_TYPE_COUNT] = {};

	for (size_t i = 0; i < blocked->table.count; i++)
		tally_add(&sums[blocked->table.rows[i]->key.type], &blocked->table.rows[i]->tally);
	for (size_t i = 0; i < ARRAY_SIZE(blocked_families); i++) {
		const struct family *family = &blocked_families[i];

		print_heading(out, family->name, family->type, family->help);
		for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
			if (!(types & BIT(type)))
				continue;
			fprintf(out, "%s{type=\"%s", family->name, type_name(type));
			end_series(out, family->unit, family->value(&sums[type]));
		}
	}
	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++)
		tally_release(&sums[type]);
}

static void print_time(FILE *out, const char *name, const char *help, uint64_t ns)
{
	print_heading(out, name, "gauge", help);
	fprintf(out, "%s ", name);
	end_line(out, UNIT_NS, ns);
}

/* A wait, and when it began. */
struct recent {
	uint64_t length;
	uint64_t began;
};

static void consider(struct recent *longest, uint64_t since, uint64_t length, uint64_t began,
		     uint64_t ended)
{
	if (ended >= since && length > longest->length)
		*longest = (struct recent){ length, began };
}

/* A row keeps only its longest wait ever, so this may miss a wait that is too short to stall. */
static struct recent longest_recent(const struct snapshot *snapshot, uint32_t types)
{
	uint64_t now = snapshot->origin.ended ?: capped_sum(snapshot->origin.started, snapshot->duration);
	uint64_t since = now - MIN(now, RECENT_NS);
	struct recent longest = {};

	for (size_t i = 0; i < snapshot->table.count; i++) {
		const struct row *row = snapshot->table.rows[i];
		uint64_t length = tally_max(&row->tally), began = row->tally.worst.began;

		if (types & BIT(row->key.type))
			consider(&longest, since, length, began, capped_sum(began, length));
	}
	for (size_t i = 0; i < snapshot->stalls.count; i++) {
		const struct stall *stall = &snapshot->stalls.items[i];

		if (types & BIT(stall->longest.key.type))
			consider(&longest, since, stall->longest.age, stall->began, stall_end(stall));
	}
	return longest;
}

static void print_stalls(FILE *out, const struct snapshot *snapshot)
{
	struct recent lock = longest_recent(snapshot, TYPES_LOCKS);

	print_heading(out, "lockmon_stalls_total", "counter",
		      "Episodes in which waits for a lock, or a blocked wait, passed the threshold.");
	fputs("lockmon_stalls_total ", out);
	end_line(out, UNIT_NUMBER, snapshot->stalls.begun);
	print_time(out, "lockmon_longest_recent_wait_seconds",
		   "The longest wait for a lock in the last 5 minutes.", lock.length);
	print_time(out, "lockmon_longest_recent_wait_timestamp_seconds",
		   "When that wait, or its stall, began; or 0.", lock.began);
	print_time(out, "lockmon_longest_recent_blocked_seconds",
		   "The longest blocked wait in the last 5 minutes that the task did not ask for.",
		   longest_recent(snapshot, TYPES_BLOCKED & ~LOCKMON_VOLUNTARY_TYPES).length);
}

static void print_capture(FILE *out, const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;

	print_heading(out, "lockmon_lost_waits_total", "counter",
		      "Waits that could not be counted at all.");
	for (unsigned int reason = 0; reason < LOCKMON_LOST_COUNT; reason++) {
		fprintf(out, "lockmon_lost_waits_total{reason=\"%s", loss_name(reason));
		end_series(out, UNIT_NUMBER, snapshot->lost[reason]);
	}
	print_heading(out, "lockmon_type_covered", "gauge",
		      "0 if the host cannot show waits for this type of lock.");
	for (unsigned int type = 0; type < LOCKMON_TYPE_COUNT; type++) {
		if (!(TYPES_KNOWN & TYPES_LOCKS & BIT(type)))
			continue;
		fprintf(out, "lockmon_type_covered{type=\"%s", type_name(type));
		end_series(out, UNIT_NUMBER, !(snapshot->uncovered & BIT(type)));
	}
	print_heading(out, "lockmon_filter_unmatched", "gauge",
		      "1 if the capture's filter names one of these that is not there.");
	for (unsigned int filter = 0; filter < FOLLOWED_COUNT; filter++) {
		fprintf(out, "lockmon_filter_unmatched{filter=\"%s", followed_name(filter));
		end_series(out, UNIT_NUMBER, !!(snapshot->origin.absent_filters & BIT(filter)));
	}
	print_heading(out, "lockmon_detail_lost_seconds_total", "counter",
		      "Time in recent lock waits whose caller or cgroup there was no room for.");
	fputs("lockmon_detail_lost_seconds_total ", out);
	end_line(out, UNIT_NS, snapshot->origin.detail_lost);
	print_time(out, "lockmon_coarse_wait_seconds",
		   "Time in waits whose lock or cgroup is 'other' because the table overflowed.",
		   view->coarse.total);
	print_time(out, "lockmon_capture_duration_seconds", "How long the capture has run.",
		   snapshot->duration);
}

int prometheus_check(const struct view_spec *spec)
{
	/*
	 * When the store overflows it drops other dimensions first, so their counters would
	 * fall.
	 */
	if (spec->by.set & ~(BIT(DIM_LOCK) | BIT(DIM_TYPE) | BIT(DIM_CGROUP)))
		return fail("--format prometheus groups by lock, type and cgroup only");
	if (spec->limit && spec->limit != SIZE_MAX)
		return fail("--format prometheus takes no -E: series would come and go");
	return 0;
}

int prometheus_print(FILE *out, const struct view *view, const struct style *style)
{
	if (view->spec.by.set & BIT(DIM_CGROUP))
		print_locks_and_cgroups(out, &view->table);
	else
		print_locks(out, &view->table);
	if (view->blocked)
		print_blocked(out, view->blocked);
	if (view->snapshot->has_stalls)
		print_stalls(out, view->snapshot);
	print_capture(out, view);
	notes_to_stderr(view->snapshot);
	return 0;
}
