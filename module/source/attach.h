/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which sources are attached: those that some running capture needs, and no others.
 * Process context; a mutex inside serialises everything.
 */
#ifndef LM_SOURCE_ATTACH_H
#define LM_SOURCE_ATTACH_H

#include "probe/state.h"
#include "source/source.h"

#define LM_MAX_SOURCES 32

/* What one state is connected to. */
struct lm_attachment {
	u32 covered;
	u32 by_kprobe;
	u64 missed_before;
	unsigned int nr_sources;
	struct lm_source *sources[LM_MAX_SOURCES];
};

int lm_sources_init(void);
/* Once nothing is connected. No probe is running when this returns. */
void lm_sources_exit(void);

/* Those of LOCKMON_F_* that are about probes. */
u32 lm_sources_features(void);
/* The types that there is a source for. One may yet fail to attach. */
u32 lm_sources_types(void);
/* The memory that sources take, at most, for a capture that asks for @mode. */
size_t lm_sources_size(enum lockmon_probe mode);

/* Starts sending events to @state. On failure, *@why may say more than the error. */
int lm_attach(struct lm_attachment *attachment, struct lm_probe_state *state,
		     enum lockmon_probe mode, const char **why);
/* No event uses @state once this returns. */
void lm_detach(struct lm_attachment *attachment, struct lm_probe_state *state);
/* Waits that kprobes missed while connected. The caller excludes a disconnection. */
u64 lm_attachment_missed(const struct lm_attachment *attachment);

/* Call whenever code comes or goes. */
void lm_sources_forget_code(void);

#endif /* LM_SOURCE_ATTACH_H */
