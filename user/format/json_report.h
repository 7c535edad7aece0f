/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the report in JSON that diff shares. */
#ifndef LOCKMON_FORMAT_JSON_REPORT_H
#define LOCKMON_FORMAT_JSON_REPORT_H

#include "format/json.h"

/* Returns an object with everything about @view but its rows. */
json_t *json_summary(const struct view *view);

#endif
