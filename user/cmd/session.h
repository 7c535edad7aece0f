/* SPDX-License-Identifier: GPL-2.0 */
/* The module and the kernel's symbols, together: what every live command needs. */
#ifndef LOCKMON_CMD_SESSION_H
#define LOCKMON_CMD_SESSION_H

#include "cmd/options.h"
#include "kernel/capture.h"
#include "sym/ksyms.h"

/* The capture that commands mean when they are given no name. */
#define DEFAULT_CAPTURE "default"

struct session {
	struct link link;
	struct ksyms ksyms;
};

/*
 * With @load, root first loads an absent module. On failure, records the cause
 * and its mend. Close the session either way.
 */
int session_open(struct session *session, const struct options *options, bool load);
void session_close(struct session *session);

static inline bool session_has(const struct session *session, uint32_t feature)
{
	return session->link.hello.features & feature;
}

/* For record_sink.name_lock. */
const char *session_name_lock(struct session *session, enum lockmon_label_kind kind,
			      uint64_t value);

#endif
