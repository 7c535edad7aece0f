/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that there is, or can be, a module for this kernel. */
#ifndef LOCKMON_DOCTOR_BUILD_H
#define LOCKMON_DOCTOR_BUILD_H

#include "doctor/exam.h"

struct finding check_kernel(struct exam *exam);
struct finding check_headers(struct exam *exam);
struct finding check_dkms(struct exam *exam);

/* The command that builds, signs and installs the module afresh. */
const char *mend_rebuild(struct exam *exam);

#endif
