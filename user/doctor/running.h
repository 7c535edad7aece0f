/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that the module is loaded and responds, and which locks it can see and name. */
#ifndef LOCKMON_DOCTOR_RUNNING_H
#define LOCKMON_DOCTOR_RUNNING_H

#include "doctor/check.h"

struct finding check_module(struct doctor *doc);
struct finding check_privilege(struct doctor *doc);
struct finding check_versions(struct doctor *doc);
struct finding check_clock(struct doctor *doc);
struct finding check_coverage(struct doctor *doc);
struct finding check_names(struct doctor *doc);
struct finding check_filters(struct doctor *doc);

#endif
