/* SPDX-License-Identifier: GPL-2.0 */
/* What every live command needs: a connection to the module, and the kernel's symbols. */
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
 * With @load, it first loads the module if that is missing and we are root. On failure it
 * returns -1, with an error that gives the cause and the fix. Close the session either way.
 */
int session_open(struct session *session, const struct capture_settings *settings, bool load);
void session_close(struct session *session);

static inline bool session_has(const struct session *session, uint32_t feature)
{
	return session->link.hello.features & feature;
}

/* Returns the interned name of a static or per-CPU lock, or NULL. See struct read_callbacks. */
const char *session_name_lock(struct session *session, enum lockmon_label_kind kind,
			      uint64_t value);

#endif
