// SPDX-License-Identifier: GPL-2.0
#include "query/progress.h"

#include <inttypes.h>
#include <unistd.h>

#include "util/error.h"

#define ERASE_REST "\033[K"

void progress_start(struct progress *progress, const struct query *query, uint64_t duration)
{
	/* tcgetpgrp() rules out both a stderr that is not a terminal, and a background job. */
	if (query->style.quiet || query->interval || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	/* A line that is redrawn would garble the command's own output. */
	if (query->command)
		notice("capturing while '%s' runs; Ctrl-C ends it and reports", query->command[0]);
	else
		*progress = (struct progress){ .enabled = true, .duration = duration };
}

void progress_show(struct progress *progress, uint64_t elapsed, uint64_t waits)
{
	char limit[TEXT_SIZE] = "", count[TEXT_SIZE] = "";

	if (!progress->enabled)
		return;
	if (progress->duration)
		snprintf(limit, sizeof(limit), " of %g", (double)progress->duration / NSEC_PER_SEC);
	if (waits)
		snprintf(count, sizeof(count), ", %" PRIu64 " wait%s", waits,
			 waits == 1 ? "" : "s");
	fprintf(stderr, "\rcapturing: %.1f%s s%s; Ctrl-C reports now" ERASE_REST,
		(double)elapsed / NSEC_PER_SEC, limit, count);
	progress->drawn = true;
}

void progress_erase(struct progress *progress)
{
	if (progress->drawn)
		fputs("\r" ERASE_REST, stderr);
	progress->drawn = false;
}
