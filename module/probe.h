/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which sources are attached: those that some running capture needs, and no others.
 * Process context; a mutex inside serialises everything.
 */
#ifndef LM_PROBE_H
#define LM_PROBE_H

#include "recorder.h"
#include "source.h"

#define LM_MAX_SOURCES 32

/* What one recorder is connected to. */
struct lm_connection {
	u32 covered;
	u32 by_kprobe;
	u64 missed_before;
	unsigned int nr_sources;
	struct lm_source *sources[LM_MAX_SOURCES];
};

int lm_probe_init(void);
/* Once nothing is connected. No probe is running when this returns. */
void lm_probe_exit(void);

/* Those of LOCKMON_F_* that are about probes. */
u32 lm_probe_features(void);
/* The types that there is a source for. One may yet fail to attach. */
u32 lm_probe_types(void);
/* The memory that sources take, at most, for a capture that asks for @mode. */
size_t lm_probe_size(enum lockmon_probe mode);

/* Starts sending events to @recorder. On failure, *@why may say more than the error. */
int lm_probe_connect(struct lm_connection *connection, struct lm_recorder *recorder,
		     enum lockmon_probe mode, const char **why);
/* No event uses @recorder once this returns. */
void lm_probe_disconnect(struct lm_connection *connection, struct lm_recorder *recorder);
/* Waits that kprobes missed while connected. The caller excludes a disconnection. */
u64 lm_probe_missed(const struct lm_connection *connection);

/* Call whenever code comes or goes. */
void lm_probe_forget_code(void);

#endif /* LM_PROBE_H */
