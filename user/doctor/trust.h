/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that the kernel will admit the module. */
#ifndef LOCKMON_DOCTOR_TRUST_H
#define LOCKMON_DOCTOR_TRUST_H

#include "doctor/exam.h"

struct finding check_lockdown(struct exam *exam);
struct finding check_signature(struct exam *exam);
struct finding check_key(struct exam *exam);

#endif
