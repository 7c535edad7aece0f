/* SPDX-License-Identifier: GPL-2.0 */
/* What the checks look at, and what they find. */
#ifndef LOCKMON_DOCTOR_EXAM_H
#define LOCKMON_DOCTOR_EXAM_H

#include "doctor/host.h"
#include "kernel/link.h"

enum verdict {
	VERDICT_OK,
	VERDICT_UNCHECKED,	/* it does not apply, or cannot be seen from here */
	VERDICT_WARN,		/* lockmon runs, but worse than it could, or not for long */
	VERDICT_FAIL,		/* lockmon cannot run */
};

/* Its strings belong to the exam's host. */
struct finding {
	enum verdict verdict;
	const char *text;
	const char *mend;	/* a command; NULL if the finding needs none */
};

struct exam {
	struct host host;
	/* How link_open() went. */
	enum link_fault fault;
	const struct link *link;
	bool loaded;
	/* The newest version that DKMS has the source of, or empty. */
	const char *dkms_version;
	/* An earlier check has failed. */
	bool explained;
};

/* Formats a string that lasts as long as @exam. */
#define exam_text(exam, ...) host_keep(&(exam)->host, xasprintf(__VA_ARGS__))

static inline struct finding found(enum verdict verdict, const char *text, const char *mend)
{
	return (struct finding){ verdict, text, mend };
}

/* A fault in what it takes to load the module only matters later, if that is loaded. */
static inline enum verdict fail_unless_loaded(const struct exam *exam)
{
	return exam->loaded ? VERDICT_WARN : VERDICT_FAIL;
}

#endif
