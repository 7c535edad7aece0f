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
