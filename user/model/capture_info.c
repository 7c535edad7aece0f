// SPDX-License-Identifier: GPL-2.0
#include "model/capture_info.h"

#include <stdlib.h>

#include "model/type.h"

static char *add_source(char *text, const char *source, uint32_t types)
{
	char list[TYPES_TEXT_SIZE], *part;

	if (!(types & TYPES_KNOWN))
		return text;
	part = xasprintf("%s for %s", source, types_list(list, types & TYPES_KNOWN));
	text = join(text, "; ", part);
	free(part);
	return text;
}

char *capture_sources_text(const struct capture_info *info)
{
	char *text = add_source(add_source(NULL, "the scheduler", info->by_scheduler), "kprobes",
				info->by_kprobe);

	if (!(info->features & LOCKMON_F_TRACEPOINTS))
		return text ?: xstrdup("the scheduler");
	return join(text, "; ", text ? "tracepoints for any others" : "tracepoints");
}

const char *followed_name(enum followed filter)
{
	static const char *const names[FOLLOWED_COUNT] = { "cgroup", "lock", "task" };

	return names[filter];
}

char *unmatched_text(const struct unmatched *unmatched)
{
	const char *lock = unmatched->names[FOLLOWED_LOCK];
	char *text = NULL, *part;

	if (unmatched->filters & BIT(FOLLOWED_CGROUP))
		text = xasprintf("there is no cgroup %s", unmatched->names[FOLLOWED_CGROUP]);
	if (unmatched->filters & BIT(FOLLOWED_LOCK)) {
		part = xasprintf("the module that had %s was unloaded", *lock ? lock : "a lock of -L");
		text = join(text, "; ", part);
		free(part);
	}
	if (unmatched->filters & BIT(FOLLOWED_TASK))
		text = join(text, "; ", "all the tasks of -p and --tid have exited");
	return text;
}
