/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that there is, or can be, a module for this kernel. */
#ifndef LOCKMON_DOCTOR_BUILD_H
#define LOCKMON_DOCTOR_BUILD_H

#include "doctor/check.h"

struct finding check_kernel(struct doctor *doc);
struct finding check_headers(struct doctor *doc);
struct finding check_dkms(struct doctor *doc);

/* Returns the command that rebuilds, signs and reinstalls the module. */
const char *fix_rebuild(struct doctor *doc);

#endif
