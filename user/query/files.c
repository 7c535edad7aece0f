// SPDX-License-Identifier: GPL-2.0
#include "query/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/interval.h"
#include "model/overlap.h"
#include "model/stall.h"
#include "query/history_load.h"
#include "query/input.h"
#include "query/plan.h"
#include "snapshot/file.h"
#include "util/clock.h"
#include "util/error.h"

/* One of the files of a merge. */
struct merge_input {
	struct input_file input;
	struct period period;
	bool covered;	/* another file holds all of its waits */
};

static int fail_in(const struct input_file *input)
{
	return fail("%s: %s", input_name(input), error_message());
}

static int open_file(struct snapshot_file *file, struct input_file *input, const struct plan *plan)
{
	if (input_read(input) ||
	    snapshot_file_open(file, input->text, input->length, plan->dims, plan_lists(plan)))
		return fail_in(input);
	return 0;
}

static int add_file(struct snapshot *snapshot, struct input_file *input, const struct plan *plan)
{
	struct snapshot_file file;
	int err = open_file(&file, input, plan);

	if (!err && snapshot_file_add(&file, snapshot))
		err = fail_in(input);
	stalls_tidy(&snapshot->stalls);
	input_release(input);
	return err;
}

static int refuse_overlap(const char *first, const char *second, const struct period *period)
{
	return fail("%s and %s both hold some of the same waits of capture '%s', but differ in period or in filters, so those waits cannot be told apart",
		    first, second, period->origin.capture);
}

/*
 * Compares @last with the files before it, and sets ->covered on each file whose waits are
 * all in another. Returns how many earlier files it marked, or -1 for a partial overlap.
 */
static int find_covered(struct merge_input *first, struct merge_input *last)
{
	int replaced = 0;

	for (struct merge_input *each = first; each < last && !last->covered; each++) {
		enum overlap overlap = each->covered ? OVERLAP_NONE :
						       overlap_of(&each->period, &last->period);

		if (overlap == OVERLAP_PARTIAL)
			return refuse_overlap(input_name(&each->input), input_name(&last->input),
					      &last->period);
		last->covered = overlap == OVERLAP_SAME || overlap == OVERLAP_FIRST_COVERS;
		if (overlap == OVERLAP_SECOND_COVERS) {
			each->covered = true;
			replaced++;
		}
	}
	return replaced;
}

/*
 * Adds each file to @snapshot as it is read, so that the usual merge reads each file once.
 * If a file covers one that was already added, the sum is no longer usable. From then on
 * this only reads headings, and it returns 1 to make the caller start again.
 */
static int add_while_distinct(struct snapshot *snapshot, struct merge_input *inputs, size_t count,
			      const struct plan *plan)
{
	bool stale = false;

	for (struct merge_input *each = inputs; each < inputs + count; each++) {
		struct snapshot_file file;
		int replaced;

		if (open_file(&file, &each->input, plan))
			return -1;
		each->period = period_of(&file.heading);
		replaced = find_covered(inputs, each);
		if (replaced < 0)
			return -1;
		stale |= replaced > 0;
		if (!stale && !each->covered && snapshot_file_add(&file, snapshot))
			return fail_in(&each->input);
		/* A pipe cannot be read twice, so keep its text in case the merge restarts. */
		if (each->input.rereadable || each->covered || count == 1)
			input_release(&each->input);
	}
	return stale;
}

static int merge(struct snapshot *snapshot, struct merge_input *inputs, size_t count,
		 const struct plan *plan)
{
	int stale = add_while_distinct(snapshot, inputs, count, plan);

	if (stale < 0)
		return -1;
	if (stale)
		snapshot_release(snapshot);
	for (size_t i = 0; stale && i < count; i++) {
		if (!inputs[i].covered && add_file(snapshot, &inputs[i].input, plan))
			return -1;
	}
	for (size_t i = 0; i < count; i++)
		snapshot->origin.covered_files += inputs[i].covered;
	stalls_tidy(&snapshot->stalls);
	return 0;
}

int files_merge(const struct query *query, struct snapshot *snapshot)
{
	size_t count = query->files.count;
	struct merge_input *inputs = xcalloc(count, sizeof(*inputs));
	struct plan plan;
	int err;

	plan_for_files(&plan, query);
	for (size_t i = 0; i < count; i++)
		inputs[i].input.path = query->files.items[i];
	err = (count ? merge(snapshot, inputs, count, &plan) :
		       history_load(&plan, query->period, snapshot)) ?:
	      plan_check_dims(&plan, snapshot) ?: plan_check_names(&plan, plan.to_verify, snapshot, 1);
	if (!err)
		plan_apply(&plan, snapshot);
	for (size_t i = 0; i < count; i++)
		input_release(&inputs[i].input);
	free(inputs);
	return err;
}

/* If one snapshot includes the other, subtracts the shorter from the longer. */
static int remove_overlap(const struct query *query, struct snapshot snapshots[SIDE_COUNT])
{
	struct period before = period_of(&snapshots[SIDE_BEFORE]);
	struct period after = period_of(&snapshots[SIDE_AFTER]);
	enum overlap overlap = overlap_of(&before, &after);
	/* Periods of history are compared as they are. */
	bool same_start = before.origin.offset == after.origin.offset && !before.origin.ended &&
			  !after.origin.ended;

	if (overlap == OVERLAP_PARTIAL && same_start && before.duration != after.duration)
		return refuse_overlap(query->files.items[SIDE_BEFORE],
				      query->files.items[SIDE_AFTER], &before);
	if (overlap == OVERLAP_SECOND_COVERS && same_start)
		snapshot_subtract(&snapshots[SIDE_AFTER], &snapshots[SIDE_BEFORE], NULL);
	else if (overlap == OVERLAP_FIRST_COVERS && same_start)
		snapshot_subtract(&snapshots[SIDE_BEFORE], &snapshots[SIDE_AFTER], NULL);
	return 0;
}

/* An operand of diff is a file or, if there is none of that name, a period: FROM..TO. */
static int load_side(struct snapshot *snapshot, const char *operand, const struct plan *plan)
{
	const char *dots = strstr(operand, "..");
	struct input_file input = { .path = operand };
	struct time_range period;
	char *since;
	int err;

	if (!dots || dots[2] == '/' || !access(operand, F_OK))
		return add_file(snapshot, &input, plan);
	since = xasprintf("%.*s", (int)(dots - operand), operand);
	err = time_range_parse(&period, *since ? since : NULL, dots[2] ? dots + 2 : NULL,
			       realtime_now()) ?: history_load(plan, period, snapshot);
	free(since);
	return err ? fail_in(&input) : 0;
}

int files_load_pair(const struct query *query, struct snapshot snapshots[SIDE_COUNT])
{
	struct plan plan;

	plan_for_files(&plan, query);
	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		const char *operand = query->files.items[side];

		if (load_side(&snapshots[side], operand, &plan))
			return -1;
		if (!snapshots[side].duration)
			return fail("%s: the capture took no time, so it has no rates", operand);
		if (plan_check_dims(&plan, &snapshots[side]))
			return fail("%s: %s", side_name(side), error_message());
	}
	/* A lock or cgroup may be missing from one side. Missing from both suggests a typo. */
	if (plan_check_names(&plan, plan.to_verify, snapshots, SIDE_COUNT) ||
	    remove_overlap(query, snapshots))
		return -1;
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		plan_apply(&plan, &snapshots[side]);
	return 0;
}
