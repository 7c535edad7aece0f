// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/skipped.h"
#include "util/text.h"

void skipped_add(struct skipped *skipped, const char *format, ...)
{
	char item[SKIPPED_ITEM_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(item, sizeof(item), format, args);
	va_end(args);
	/* A long item may have been cut in the middle of a character. */
	while (!text_is_sanitized(item, strlen(item)))
		item[strlen(item) - 1] = '\0';

	for (size_t i = 0; i < skipped->count; i++) {
		if (!strcmp(skipped->items[i], item))
			return;
	}
	if (skipped->count < SKIPPED_MAX_ITEMS)
		strcpy(skipped->items[skipped->count++], item);
	else
		strcpy(skipped->items[SKIPPED_MAX_ITEMS - 1], "more");
}

void skipped_merge(struct skipped *skipped, const struct skipped *more)
{
	amount_sum(&skipped->waits, more->waits);
	for (size_t i = 0; i < more->count; i++)
		skipped_add(skipped, "%s", more->items[i]);
}

char *skipped_text(const struct skipped *skipped)
{
	char *items = NULL, *text, time[TEXT_SIZE], waits[3 * TEXT_SIZE] = "";

	if (!skipped->count)
		return NULL;
	for (size_t i = 0; i < skipped->count; i++)
		items = join(items, ", ", skipped->items[i]);
	if (skipped->waits.count || skipped->waits.total)
		snprintf(waits, sizeof(waits), " That leaves out %" PRIu64 " wait%s (%s).",
			 skipped->waits.count, plural(skipped->waits.count),
			 text_duration(time, skipped->waits.total));
	text = xasprintf("This data comes from a newer lockmon, and these parts were skipped: %s.%s Upgrade the tool to see them.",
			 items, waits);
	free(items);
	return text;
}
