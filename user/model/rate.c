// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>

#include "model/rate.h"

double per_second(uint64_t value, uint64_t duration)
{
	return duration ? (double)value * NSEC_PER_SEC / (double)duration : 0;
}

const char *rate_text(char buffer[TEXT_SIZE], double rate, enum unit unit)
{
	double size = MIN(fabs(rate), (double)TALLY_MAX);

	if (unit == UNIT_NS)
		return text_duration(buffer, (uint64_t)(size + 0.5));
	if (unit == UNIT_SHARE)
		snprintf(buffer, TEXT_SIZE, "%.1f%%", 100 * size);
	else if (size >= 100 || !size)
		snprintf(buffer, TEXT_SIZE, "%.0f", size);
	else
		snprintf(buffer, TEXT_SIZE, size >= 0.95 ? "%.1f" : "%.2g", size);
	return buffer;
}

const char *rate_heading(char buffer[TEXT_SIZE], enum column column)
{
	snprintf(buffer, TEXT_SIZE, "%s%s", columns[column].name, columns[column].cumulative ? "/s" : "");
	return buffer;
}
