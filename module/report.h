/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of one dump, all written before the first is sent. A report holds
 * nothing of a capture's, so a slow or dead reader is in nobody's way.
 *
 * Process context. Fill it in the reader's own.
 */
#ifndef LM_REPORT_H
#define LM_REPORT_H

#include "record.h"

struct lm_report;

struct lm_report *lm_report_alloc(const struct sk_buff *request);
/* Takes NULL too. */
void lm_report_free(struct lm_report *report);

/* These fail with -ENOMEM, or -EBUSY if reports hold too much. Then nothing is drained. */
int lm_report_status(struct lm_report *report);
int lm_report_read(struct lm_report *report, struct lm_capture *capture, u32 flags);

/* The next record to send, or NULL; and the step past it. */
const struct nlattr *lm_report_peek(const struct lm_report *report);
void lm_report_advance(struct lm_report *report);

#endif /* LM_REPORT_H */
