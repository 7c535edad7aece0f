/* SPDX-License-Identifier: GPL-2.0 */
/* The module and the kernel's symbols, together: what every live command needs. */
#ifndef LOCKMON_QUERY_SESSION_H
#define LOCKMON_QUERY_SESSION_H

#include "kernel/capture.h"
#include "query/query.h"
#include "sym/ksyms.h"

struct session {
	struct link link;
	struct ksyms ksyms;
};

/*
 * With @load, root first loads an absent module. On failure, records the cause
 * and how to fix it. Close the session either way.
 */
int session_open(struct session *session, const struct capture_settings *settings, bool load);
void session_close(struct session *session);

static inline bool session_has(const struct session *session, uint32_t feature)
{
	return session->link.hello.features & feature;
}

/* For record_sink.name_lock. */
const char *session_name_lock(struct session *session, enum lockmon_label_kind kind,
			      uint64_t value);

#endif
