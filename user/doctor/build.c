// SPDX-License-Identifier: GPL-2.0
#include "doctor/build.h"

#include <string.h>

#define OLDEST_KERNEL "5.10"

struct distribution {
	const char *id;		/* in os-release's ID or ID_LIKE */
	const char *install;
	const char *kernel;
	const char *headers;	/* followed by the release, if it ends in "-" */
};

static const struct distribution *distribution(struct host *host)
{
	static const struct distribution known[] = {
		{ "fedora", "dnf install", "kernel", "kernel-devel-" },
		{ "suse", "zypper install", "kernel-default", "kernel-default-devel" },
		{ "arch", "pacman -S", "linux", "linux-headers" },
		/* Debian has this name for its own kernel too. */
		{ "", "apt-get install", "linux-image-generic", "linux-headers-" },
	};
	const char *id = host_setting(host, "/etc/os-release", "ID=");
	const char *like = host_setting(host, "/etc/os-release", "ID_LIKE=");
	const struct distribution *each = known;

	while (!strstr(id, each->id) && !strstr(like, each->id))
		each++;
	return each;
}

static const char *mend_headers(struct exam *exam, const char *release)
{
	const struct distribution *system = distribution(&exam->host);

	return exam_text(exam, "sudo %s %s%s", system->install, system->headers,
			 system->headers[strlen(system->headers) - 1] == '-' ? release : "");
}

static const char *mend_install(struct exam *exam)
{
	return exam_text(exam, "sudo %s ./lockmon-dkms*   # or, in the source: sudo make install",
			 distribution(&exam->host)->install);
}

const char *mend_rebuild(struct exam *exam)
{
	if (!*exam->dkms_version)
		return mend_install(exam);
	return exam_text(exam, "sudo dkms unbuild lockmon/%s -k %s; sudo dkms install lockmon/%s",
			 exam->dkms_version, exam->host.release, exam->dkms_version);
}

static bool has_module(const struct exam *exam)
{
	return exam->loaded || *exam->host.module.path;
}

/* Returns "lacks CONFIG_A CONFIG_B", or NULL. */
static const char *missing_options(struct exam *exam)
{
	static const char *const needed[] = {
		"64BIT", "SMP", "MODULES", "NET", "TRACEPOINTS", "KALLSYMS", "STACKTRACE",
	};
	struct host *host = &exam->host;
	const char *missing = "";

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		if (!host_config(host, needed[i]))
			missing = exam_text(exam, "%s CONFIG_%s", missing, needed[i]);
	}
	if (*missing)
		return exam_text(exam, "lacks%s", missing);
	if (!host_config(host, "KRETPROBES") &&
	    !strstr(host_read(host, "/proc/kallsyms", NULL), "_contention_begin"))
		return "lacks both the lock tracepoints and CONFIG_KRETPROBES";
	return NULL;
}

struct finding check_kernel(struct exam *exam)
{
	const struct distribution *system = distribution(&exam->host);
	const char *release = exam->host.release, *reason;

	/* A module that was built outweighs any guess, as a vendor's backports may. */
	if (exam->fault == LINK_UNSUPPORTED)
		reason = "has neither lock tracepoints nor lock functions that can be probed";
	else if (has_module(exam))
		return found(VERDICT_OK, release, NULL);
	else if (strverscmp(release, OLDEST_KERNEL) < 0)
		reason = "is older than " OLDEST_KERNEL;
	else if (!*exam->host.config)
		return found(VERDICT_UNCHECKED,
			     exam_text(exam, "%s; its configuration is not here", release), NULL);
	else
		reason = missing_options(exam);

	if (!reason)
		return found(VERDICT_OK, release, NULL);
	return found(VERDICT_FAIL, exam_text(exam, "unsupported kernel: %s %s", release, reason),
		     exam_text(exam, "sudo %s %s   # then boot it", system->install,
			       system->kernel));
}

struct finding check_headers(struct exam *exam)
{
	const char *release = exam->host.release;

	if (host_has(&exam->host, "/lib/modules/@/build/Makefile"))
		return found(VERDICT_OK, exam_text(exam, "/lib/modules/%s/build", release), NULL);
	if (has_module(exam))
		return found(VERDICT_UNCHECKED, "not installed, and not needed to run", NULL);
	if (exam->explained)
		return found(VERDICT_UNCHECKED, "not installed", NULL);
	if (!host_has(&exam->host, "/lib/modules/@"))
		return found(VERDICT_FAIL,
			     exam_text(exam, "no module is loaded, and there is no /lib/modules/%s: %s",
				       release, "this is a container, or the kernel was removed"),
			     "sudo modprobe lockmon   # on the host; or boot an installed kernel");
	return found(VERDICT_FAIL,
		     exam_text(exam, "no module is installed for %s, nor the headers to build one",
			       release),
		     mend_headers(exam, release));
}

static const char *mend_build(struct exam *exam, const char *release)
{
	if (!host_has(&exam->host, exam_text(exam, "/lib/modules/%s/build/Makefile", release)))
		return mend_headers(exam, release);
	return exam_text(exam, "sudo dkms install lockmon/%s -k %s --force", exam->dkms_version,
			 release);
}

/* A kernel's installation goes through even if its build fails, so look ahead. */
static struct finding check_newest_kernel(struct exam *exam)
{
	struct host *host = &exam->host;
	const char *newest = host_newest(host, "/lib/modules/*/kernel");
	const char *index = exam_text(exam, "/lib/modules/%s/modules.dep", newest);

	if (strverscmp(newest, host->release) > 0 &&
	    !strstr(host_read(host, index, NULL), "/lockmon.ko"))
		return found(VERDICT_WARN,
			     exam_text(exam, "the newer kernel %s has no module", newest),
			     mend_build(exam, newest));
	return found(VERDICT_OK, exam_text(exam, "lockmon/%s is installed", exam->dkms_version),
		     NULL);
}

struct finding check_dkms(struct exam *exam)
{
	struct host *host = &exam->host;
	const char *log = exam_text(exam, "/var/lib/dkms/lockmon/%s/build/make.log",
				    exam->dkms_version);
	const char *text = exam_text(exam, "no module is installed for %s", host->release);

	if (!*exam->dkms_version && has_module(exam))
		return found(VERDICT_UNCHECKED,
			     "not in use here, so a new kernel will not get the module by itself",
			     NULL);
	if (!*exam->dkms_version)
		return found(VERDICT_FAIL, "no module is installed, and DKMS has no source for it",
			     mend_install(exam));
	if (*host->module.path)
		return check_newest_kernel(exam);

	if (strstr(host_line(host, log), exam_text(exam, " %s ", host->release)))
		text = exam_text(exam, "%s: its build failed, as %s shows", text, log);
	return found(fail_unless_loaded(exam), text, mend_build(exam, host->release));
}
