// SPDX-License-Identifier: GPL-2.0
#include "cmd/plan.h"

#include "cmd/lock_terms.h"
#include "kernel/host.h"
#include "util/error.h"

/* Room for the frames of locking code, which a view leaves out of its count. */
#define LOCKING_FRAMES 8
/* Enough to reach the caller from the deepest locking code. */
#define LEAST_DEPTH 12

/* With too many for the kernel, the view judges; they are looked up all the same. */
static enum judge cgroups_resolve(const struct session *session, const struct string_list *paths,
				  struct capture_spec *spec)
{
	bool fits = paths->count <= ARRAY_SIZE(spec->cgroups);

	for (size_t i = 0; i < paths->count; i++) {
		uint64_t id;

		if (host_cgroup_id(paths->items[i], session_has(session, LOCKMON_F_CGROUP_V1), &id))
			return JUDGE_NOBODY;
		if (fits)
			spec->cgroups[spec->cgroup_count++] = id;
	}
	return fits ? JUDGE_KERNEL : JUDGE_VIEW;
}

static uint32_t choose_depth(const struct view_spec *view)
{
	uint64_t skipped = view->raw_stacks ? view->stack_skip : LOCKING_FRAMES;

	if (!view->max_stack && !view->raw_stacks)
		return 0;
	return (uint32_t)MIN(MAX(skipped + (view->max_stack ?: LOCKMON_DEFAULT_DEPTH), LEAST_DEPTH),
			     LOCKMON_MAX_DEPTH);
}

static uint32_t choose_dims(const struct options *options, uint32_t dims, uint32_t applied)
{
	dims |= filter_dims(&options->filter, ~applied);
	if (options->user_stacks)
		dims |= BIT(DIM_USER_STACK);
	if (options->waiting)
		dims |= BIT(DIM_LOCK) | BIT(DIM_STACK);
	/* Holders' stacks are sampled by lock and holder. */
	if (dims & BIT(DIM_HOLDER_STACK))
		dims |= BIT(DIM_LOCK) | BIT(DIM_HOLDER);
	if (dims & BIT(DIM_ADDRESS))
		dims |= BIT(DIM_LOCK);
	return dims;
}

int plan_capture(struct session *session, const struct options *options, uint32_t dims,
		 struct capture_spec *spec, uint32_t *applied)
{
	const struct filter *filter = &options->filter;
	enum judge cgroups, locks;

	if (host_check_cpus(filter) || host_check_tasks(filter))
		return -1;
	cgroups = cgroups_resolve(session, &filter->cgroups, spec);
	if (cgroups == JUDGE_NOBODY)
		return -1;
	locks = locks_resolve(session, &filter->locks, spec);
	if (locks == JUDGE_NOBODY || delays_resolve(session, options, spec))
		return -1;

	*applied = filter_given(filter) & ~(FILTER_SYMBOLS |
					    (cgroups == JUDGE_VIEW ? FILTER_CGROUPS : 0) |
					    (locks == JUDGE_VIEW ? FILTER_LOCKS : 0));
	spec->dims = dims_loaded_for(choose_dims(options, dims, *applied));
	spec->depth = choose_depth(&options->view);
	spec->rows = options->rows;
	spec->probe = options->probe;
	spec->types = filter->types;
	spec->min_wait = filter->min_wait;
	spec->cpus = filter->cpus;
	spec->pids = filter->pids;
	spec->tids = filter->tids;
	return 0;
}

uint32_t plan_existing(const struct session *session, const struct filter *filter)
{
	struct capture_spec unused = {};

	return (host_check_cpus(filter) ? 0 : FILTER_CPUS) |
	       (host_check_tasks(filter) ? 0 : FILTER_TASKS) |
	       (cgroups_resolve(session, &filter->cgroups, &unused) < 0 ? 0 : FILTER_CGROUPS);
}

bool plan_locks_exist(struct session *session, const struct filter *filter,
		      const struct snapshot *snapshot)
{
	const struct filter locks = { .locks = filter->locks };
	struct row_filter *filtering = row_filter_new(&locks, snapshot);
	struct capture_spec unused = {};

	if (!filtering)
		return locks_resolve(session, &filter->locks, &unused) != JUDGE_NOBODY;
	row_filter_free(filtering);
	return true;
}
