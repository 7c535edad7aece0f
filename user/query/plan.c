// SPDX-License-Identifier: GPL-2.0
#include "query/plan.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/host.h"
#include "model/type.h"
#include "query/lock_terms.h"
#include "snapshot/file.h"
#include "util/error.h"

/*
 * The module cannot apply these. It has no function names when a wait begins, and it cannot
 * keep just the spinning or the sleeping part of a wait.
 */
#define TOOL_ONLY_FILTERS (FILTER_SYMBOLS | FILTER_MUTEX_PART)

static void plan_init(struct plan *plan, const struct query *query, uint32_t in_kernel)
{
	uint32_t outside = filter_given(&query->filter) & ~in_kernel;

	*plan = (struct plan){
		.query = query,
		.in_tool = outside & ~query->late_filters,
		.to_verify = outside & query->verified_filters,
		.dims = query->dims | dims_loaded_for(filter_dims(&query->filter, outside)),
		.on_reading = true,
	};
}

void plan_for_files(struct plan *plan, const struct query *query)
{
	plan_init(plan, query, 0);
	/* If the file has user stacks, reports append them to the kernel stacks. */
	if (plan->dims & BIT(DIM_STACK))
		plan->dims |= BIT(DIM_USER_STACK);
}

uint32_t plan_lists(const struct plan *plan)
{
	const struct query *query = plan->query;

	/* The names in filters are checked against the rows. */
	return (query->rows || plan->to_verify & ~(FILTER_TYPES | FILTER_MIN_WAIT) ? SNAPSHOT_ROWS : 0) |
	       (query->waiters ? SNAPSHOT_WAITERS : 0) | (query->stalls ? SNAPSHOT_STALLS : 0);
}

/*
 * Looks up every cgroup, to catch typos, even if there are too many to pass to the module. A named
 * capture @may_wait for one that does not exist yet, as a service's does not at boot.
 */
static enum filter_site cgroups_resolve(const struct session *session, const struct string_list *paths,
					struct capture_spec *spec, bool may_wait)
{
	bool fits = paths->count <= ARRAY_SIZE(spec->cgroups);

	for (size_t i = 0; i < paths->count; i++) {
		const char *subpath = "";
		uint64_t id;

		if (host_cgroup_id(paths->items[i], session->link.hello.features, &id,
				   may_wait ? &subpath : NULL))
			return SITE_NONE;
		fits &= strlen(subpath) < sizeof(spec->subpaths) - spec->subpaths_size;
		if (!fits)
			continue;
		spec->cgroups[spec->cgroup_count++] = id;
		memcpy(spec->subpaths + spec->subpaths_size, subpath, strlen(subpath) + 1);
		spec->subpaths_size += strlen(subpath) + 1;
	}
	if (fits)
		return SITE_KERNEL;

	spec->cgroup_count = 0;
	spec->subpaths_size = 0;
	return SITE_TOOL;
}

void plan_for_running(struct plan *plan, const struct query *query, const struct session *session,
		      const struct capture_info *capture, bool by_interval)
{
	const struct filter *filter = &query->filter;
	struct capture_spec unused = {};

	plan_init(plan, query, filter->min_wait <= capture->min_wait ? FILTER_MIN_WAIT : 0);
	plan->by_interval = by_interval ? plan->in_tool & FILTER_MIN_WAIT : 0;
	/*
	 * A name that exists on this host needs no more checking. One that does not is
	 * still valid if it is in the rows, since a task or cgroup may have gone after it
	 * waited.
	 */
	if (!host_check_cpus(filter))
		plan->to_verify &= ~FILTER_CPUS;
	if (!host_check_tasks(filter))
		plan->to_verify &= ~FILTER_TASKS;
	if (cgroups_resolve(session, &filter->cgroups, &unused, false) != SITE_NONE)
		plan->to_verify &= ~FILTER_CGROUPS;
}

/* The module may be older than the tool, and not know every dimension. */
static int fit_to_module(struct plan *plan, const struct link_hello *hello)
{
	uint32_t known = dims_from_protocol(hello->dims);
	char *missing = dims_text(plan->query->required_dims & ~known, ", ");
	int err = 0;

	if (*missing)
		err = fail("the loaded module (%s) cannot capture %s; upgrade it and load it again",
			   hello->version, missing);
	plan->dims &= known;
	free(missing);
	return err;
}

int plan_for_new(struct plan *plan, const struct query *query, struct session *session,
		 struct capture_spec *spec, bool is_named)
{
	const struct filter *filter = &query->filter;
	enum filter_site cgroups, locks;

	if (host_check_cpus(filter) || host_check_tasks(filter))
		return -1;
	cgroups = cgroups_resolve(session, &filter->cgroups, spec, is_named);
	if (cgroups == SITE_NONE)
		return -1;
	locks = locks_resolve(session, &filter->locks, spec);
	if (locks == SITE_NONE || delays_resolve(session, &query->settings, spec))
		return -1;

	plan_init(plan, query, ~(TOOL_ONLY_FILTERS | (cgroups == SITE_TOOL ? FILTER_CGROUPS : 0) |
				 (locks == SITE_TOOL ? FILTER_LOCKS : 0)));
	plan->to_verify = 0;
	plan->on_reading = false;
	if (fit_to_module(plan, &session->link.hello))
		return -1;
	spec->dims = plan->dims;
	spec->depth = query->depth;
	spec->rows = query->settings.rows;
	spec->probe = query->settings.probe;
	spec->threshold = query->settings.stall;
	spec->types = filter->types;
	spec->events_only = query->events_only;
	if (query->events_only && !filter->types)
		spec->types = TYPES_ALL & ~LOCKMON_SLEEP_TYPES;
	/* A blocked wait has no lock, so with -L none is measured. */
	if (filter->locks.count)
		spec->types = (spec->types ?: TYPES_ALL) & TYPES_LOCKS;
	spec->min_wait = filter->min_wait;
	spec->cpus = filter->cpus;
	spec->pids = filter->pids;
	spec->tids = filter->tids;
	return 0;
}

int plan_check_dims(const struct plan *plan, const struct snapshot *snapshot)
{
	const struct query *query = plan->query;
	uint32_t needed = filter_dims(&query->filter, plan->in_tool | query->late_filters);

	if (!query->rows)
		needed &= ~dims_with_flag(DIM_OF_EVERY_WAITER);
	return snapshot_require(snapshot, query->required_dims) ?:
	       snapshot_require(snapshot, needed) ?:
	       plan->in_tool & FILTER_LOCKS && !snapshot->has_caches ?
	       lock_terms_check_names(&query->filter.locks) : 0;
}

int plan_check_names(const struct plan *plan, uint32_t which, const struct snapshot *snapshots,
		     size_t count)
{
	const struct filter *filter = &plan->query->filter;

	/* --waiting can filter on dimensions that the rows lack. Those names cannot be checked. */
	for (uint32_t left = which; left; left &= left - 1) {
		if (filter_dims(filter, left & -left) & ~snapshots->dims)
			which &= ~(left & -left);
	}
	return filter_check_names(filter, which, snapshots, count);
}

void plan_apply(const struct plan *plan, struct snapshot *snapshot)
{
	const struct query *query = plan->query;
	struct origin *origin = &snapshot->origin;
	const char **text = plan->on_reading ? &origin->read_filters : &origin->filters;

	if (!query->rows)
		row_table_release(&snapshot->table);
	filter_apply(&query->filter, plan->in_tool & ~plan->by_interval, snapshot);
	*text = filter_texts_join(*text, filter_text(&query->filter));
}

bool plan_locks_exist(const struct plan *plan, struct session *session)
{
	struct capture_spec unused = {};

	return locks_resolve(session, &plan->query->filter.locks, &unused) != SITE_NONE;
}
