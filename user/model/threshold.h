/* SPDX-License-Identifier: GPL-2.0 */
/* diff's --threshold: how much more time may go to waiting before that is a regression. */
#ifndef LOCKMON_MODEL_THRESHOLD_H
#define LOCKMON_MODEL_THRESHOLD_H

/* Growth is a regression only if it exceeds both limits. */
struct threshold {
	const char *text;	/* as it was typed */
	double share;		/* a fraction of the total wait time before */
	double rate;		/* in nanoseconds per second */
};

/* Takes "10%", "5ms" or "10%,5ms", and borrows @text. Returns 0, or -1 with an error. */
int threshold_parse(struct threshold *threshold, const char *text);

#endif
