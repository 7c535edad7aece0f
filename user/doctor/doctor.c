// SPDX-License-Identifier: GPL-2.0
#include "doctor/doctor.h"

#include <string.h>

#include "doctor/build.h"
#include "doctor/running.h"
#include "doctor/trust.h"
#include "util/error.h"
#include "util/text.h"

/* Causes come before their effects, so the first failure is the one to mend. */
static const struct {
	const char *name;
	struct finding (*run)(struct exam *exam);
} checks[] = {
	{ "kernel", check_kernel },
	{ "headers", check_headers },
	{ "dkms", check_dkms },
	{ "lockdown", check_lockdown },
	{ "signature", check_signature },
	{ "key", check_key },
	{ "module", check_module },
	{ "privilege", check_privilege },
	{ "versions", check_versions },
	{ "clock", check_clock },
	{ "coverage", check_coverage },
	{ "names", check_names },
};

static const char *const verdict_words[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_UNCHECKED] = "-",
	[VERDICT_WARN] = "warn",
	[VERDICT_FAIL] = "FAIL",
};

static void begin_exam(struct exam *exam, const char *root, enum link_fault fault,
		       const struct link *link)
{
	*exam = (struct exam){ .fault = fault, .link = link };
	host_open(&exam->host, root);
	exam->loaded = fault != LINK_NO_MODULE && fault != LINK_LOAD_FAILED;
	if (fault == LINK_FAILED)
		exam->loaded = host_has(&exam->host, "/sys/module/lockmon");
	exam->dkms_version = host_newest(&exam->host, "/var/lib/dkms/lockmon/*/source/dkms.conf");
}

/* Findings quote certificates, file names and other programs. */
static const char *inert(struct exam *exam, const char *text)
{
	return host_keep(&exam->host, text_escape(text, strlen(text)));
}

bool doctor_report(FILE *out, const char *root, enum link_fault fault, const struct link *link,
		   bool quiet)
{
	struct exam exam;

	begin_exam(&exam, root, fault, link);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding finding = checks[i].run(&exam);

		if (quiet && finding.verdict < VERDICT_WARN)
			continue;
		fprintf(out, "%-4s  %-9s  %s\n", verdict_words[finding.verdict], checks[i].name,
			inert(&exam, finding.text));
		if (finding.mend)
			fprintf(out, "%15s  %s\n", "mend:", inert(&exam, finding.mend));
		exam.explained |= finding.verdict == VERDICT_FAIL;
	}
	host_close(&exam.host);
	return !exam.explained;
}

int doctor_explain(const char *root, enum link_fault fault, const struct link *link)
{
	struct finding finding = {};
	struct exam exam;

	begin_exam(&exam, root, fault, link);
	for (size_t i = 0; i < ARRAY_SIZE(checks) && finding.verdict != VERDICT_FAIL; i++)
		finding = checks[i].run(&exam);
	if (finding.verdict == VERDICT_FAIL)
		fail("%s\n  mend: %s\n  'lockmon doctor' checks the rest", finding.text, finding.mend);
	else
		fail("%s", link->message);
	host_close(&exam.host);
	return -1;
}
