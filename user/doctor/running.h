/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that the module answers, and how much it can see. */
#ifndef LOCKMON_DOCTOR_RUNNING_H
#define LOCKMON_DOCTOR_RUNNING_H

#include "doctor/exam.h"

struct finding check_module(struct exam *exam);
struct finding check_privilege(struct exam *exam);
struct finding check_versions(struct exam *exam);
struct finding check_clock(struct exam *exam);
struct finding check_coverage(struct exam *exam);
struct finding check_names(struct exam *exam);

#endif
