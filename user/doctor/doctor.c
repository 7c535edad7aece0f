// SPDX-License-Identifier: GPL-2.0
#include "doctor/doctor.h"

#include <string.h>

#include "doctor/build.h"
#include "doctor/running.h"
#include "doctor/signing.h"
#include "util/error.h"
#include "util/text.h"

/* Causes come before their effects, so the first failure is the one to fix. */
static const struct {
	const char *name;
	struct finding (*run)(struct doctor *doc);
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
	{ "filters", check_filters },
};

static const char *const status_labels[] = {
	[CHECK_OK] = "ok",
	[CHECK_SKIPPED] = "-",
	[CHECK_WARN] = "warn",
	[CHECK_FAIL] = "FAIL",
};

static void doctor_init(struct doctor *doc, const char *root, enum link_fault fault,
			const struct link *link)
{
	*doc = (struct doctor){ .fault = fault, .link = link };
	host_open(&doc->host, root);
	doc->loaded = fault != LINK_NO_MODULE && fault != LINK_LOAD_FAILED;
	if (fault == LINK_FAILED)
		doc->loaded = host_exists(&doc->host, "/sys/module/lockmon");
	doc->dkms_version = host_newest(&doc->host, "/var/lib/dkms/lockmon/*/source/dkms.conf");
}

/* Findings quote certificates, paths and programs' output, which may hold control codes. */
static const char *escaped(struct doctor *doc, const char *text)
{
	return host_own(&doc->host, text_escape(text, strlen(text)));
}

bool doctor_report(FILE *out, const char *root, enum link_fault fault, const struct link *link,
		   const struct capture_info *trial, const struct capture_list *running, bool quiet)
{
	struct doctor doc;

	doctor_init(&doc, root, fault, link);
	doc.trial = trial;
	doc.running = running;
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding finding = checks[i].run(&doc);

		if (quiet && finding.status < CHECK_WARN)
			continue;
		fprintf(out, "%-4s  %-9s  %s\n", status_labels[finding.status], checks[i].name,
			escaped(&doc, finding.text));
		if (finding.fix)
			fprintf(out, "%15s  %s\n", "fix:", escaped(&doc, finding.fix));
		doc.failed |= finding.status == CHECK_FAIL;
	}
	host_close(&doc.host);
	return !doc.failed;
}

int doctor_explain(const char *root, enum link_fault fault, const struct link *link)
{
	struct finding finding = {};
	struct doctor doc;

	doctor_init(&doc, root, fault, link);
	for (size_t i = 0; i < ARRAY_SIZE(checks) && finding.status != CHECK_FAIL; i++)
		finding = checks[i].run(&doc);
	if (finding.status == CHECK_FAIL)
		fail("%s\n  fix: %s\n  Run 'lockmon doctor' for all checks.", finding.text,
		     finding.fix);
	else
		fail("%s", link->message);
	host_close(&doc.host);
	return -1;
}
