/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that Secure Boot, lockdown and signature enforcement allow the module to load. */
#ifndef LOCKMON_DOCTOR_SIGNING_H
#define LOCKMON_DOCTOR_SIGNING_H

#include "doctor/check.h"

struct finding check_lockdown(struct doctor *doc);
struct finding check_signature(struct doctor *doc);
struct finding check_key(struct doctor *doc);

#endif
