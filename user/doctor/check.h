/* SPDX-License-Identifier: GPL-2.0 */
/* The input and the result of each of doctor's checks. */
#ifndef LOCKMON_DOCTOR_CHECK_H
#define LOCKMON_DOCTOR_CHECK_H

#include "doctor/host.h"
#include "kernel/capture.h"
#include "kernel/link.h"
#include "model/capture_info.h"

enum check_status {
	CHECK_OK,
	CHECK_SKIPPED,	/* the check does not apply, or lacks the information */
	CHECK_WARN,		/* lockmon runs, but sees less or may fail after a reboot */
	CHECK_FAIL,		/* lockmon cannot run */
};

/* The strings are literals, or are owned by doctor.host until host_close(). */
struct finding {
	enum check_status status;
	const char *text;
	const char *fix;	/* a shell command, or NULL if there is nothing to fix */
};

/* The state of one run through the checks. */
struct doctor {
	struct host host;
	/* The result of link_open(). */
	enum link_fault fault;
	const struct link *link;
	/* A capture whose sources the module has tested, or NULL. */
	const struct capture_info *trial;
	/* The captures that were running before it, or NULL. */
	const struct capture_list *running;
	bool loaded;
	/* The newest version that DKMS has the source of, or empty. */
	const char *dkms_version;
	/* An earlier check has failed, so later ones need not report its effects. */
	bool failed;
};

/* Formats a string that is freed by host_close(). */
#define doc_printf(doc, ...) host_own(&(doc)->host, xasprintf(__VA_ARGS__))

static inline struct finding found(enum check_status status, const char *text, const char *fix)
{
	return (struct finding){ status, text, fix };
}

/* A problem that prevents loading is only a warning while the module is already loaded. */
static inline enum check_status fail_unless_loaded(const struct doctor *doc)
{
	return doc->loaded ? CHECK_WARN : CHECK_FAIL;
}

#endif
