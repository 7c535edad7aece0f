// SPDX-License-Identifier: GPL-2.0
#include "doctor/build.h"

#include <string.h>

#define OLDEST_KERNEL "4.19"
/* Enterprise Linux 8.3, whose 4.18 has most of what came after. */
#define OLDEST_EL8 "4.18.0-240"
/* Where an upgrade keeps a module until the new one is built; see packaging/preinst. */
#define OLD_MODULE "lockmon-old/lockmon.ko"

struct distribution {
	const char *id;		/* in os-release's ID or ID_LIKE */
	const char *install;
	const char *kernel;	/* the newest that it offers */
	const char *headers;	/* followed by the release, if it ends in "-" or "/" */
};

static const struct distribution *distribution(struct host *host)
{
	static const struct distribution known[] = {
		/* The package with the headers is named after the kernel's flavour, but dnf takes a path. */
		{ "fedora", "dnf install", "kernel", "/usr/src/kernels/" },
		{ "suse", "zypper install", "kernel-default", "kernel-default-devel" },
		{ "arch", "pacman -S", "linux", "linux-headers" },
		{ "ubuntu", "apt-get install", "linux-generic-hwe-$(lsb_release -rs)", "linux-headers-" },
		{ "", "apt-get install", "linux-image-$(dpkg --print-architecture)", "linux-headers-" },
	};
	const char *id = host_setting(host, "/etc/os-release", "ID=");
	const char *like = host_setting(host, "/etc/os-release", "ID_LIKE=");
	const struct distribution *each = known;

	while (!strstr(id, each->id) && !strstr(like, each->id))
		each++;
	return each;
}

static const char *fix_headers(struct doctor *doc, const char *release)
{
	const struct distribution *system = distribution(&doc->host);

	return doc_printf(doc, "sudo %s %s%s", system->install, system->headers,
			  strchr("-/", system->headers[strlen(system->headers) - 1]) ? release : "");
}

static const char *fix_install(struct doctor *doc)
{
	return doc_printf(doc, "sudo %s ./lockmon-dkms*   # or, in the source: sudo make install",
			  distribution(&doc->host)->install);
}

static bool has_headers(struct doctor *doc, const char *release)
{
	return host_exists(&doc->host, doc_printf(doc, "/lib/modules/%s/build/Makefile", release));
}

/* This script, unlike "dkms install", also deletes a module that an upgrade has kept. */
static const char *fix_build(struct doctor *doc, const char *release)
{
	if (!has_headers(doc, release))
		return fix_headers(doc, release);
	return doc_printf(doc, "sudo /usr/src/lockmon-%s/scripts/dkms.sh build %s",
			  doc->dkms_version, release);
}

const char *fix_rebuild(struct doctor *doc)
{
	const char *release = doc->host.release;

	if (!*doc->dkms_version)
		return fix_install(doc);
	/* Without headers, removing the module would leave none. */
	if (!has_headers(doc, release))
		return fix_headers(doc, release);
	/* Older releases of DKMS have no "unbuild". */
	return doc_printf(doc, "sudo dkms remove lockmon/%s -k %s; %s", doc->dkms_version, release,
			  fix_build(doc, release));
}

static bool has_module(const struct doctor *doc)
{
	return doc->loaded || *doc->host.module.path;
}

/* Returns "lacks CONFIG_A CONFIG_B", or NULL. */
static const char *missing_options(struct doctor *doc)
{
	static const char *const needed[] = {
		"64BIT", "SMP", "MODULES", "NET", "TRACEPOINTS", "KALLSYMS", "STACKTRACE",
	};
	struct host *host = &doc->host;
	const char *missing = "";

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		if (!host_config(host, needed[i]))
			missing = doc_printf(doc, "%s CONFIG_%s", missing, needed[i]);
	}
	return *missing ? doc_printf(doc, "lacks%s", missing) : NULL;
}

struct finding check_kernel(struct doctor *doc)
{
	const struct distribution *system = distribution(&doc->host);
	const char *release = doc->host.release, *reason;
	const char *oldest = strstr(release, ".el8") ? OLDEST_EL8 : OLDEST_KERNEL;

	/* If a module was built, skip the guesswork: an old kernel may have backports. */
	if (doc->fault == LINK_UNSUPPORTED)
		reason = "has neither lock tracepoints nor lock functions that can be probed";
	else if (has_module(doc))
		return found(CHECK_OK, release, NULL);
	else if (strverscmp(release, oldest) < 0)
		reason = doc_printf(doc, "is older than %s", oldest);
	else if (!*doc->host.config)
		return found(CHECK_SKIPPED,
			     doc_printf(doc, "%s; its configuration file was not found", release),
			     NULL);
	else
		reason = missing_options(doc);

	if (!reason)
		return found(CHECK_OK, release, NULL);
	return found(CHECK_FAIL, doc_printf(doc, "unsupported kernel: %s %s", release, reason),
		     doc_printf(doc, "sudo %s %s   # then boot it", system->install,
				system->kernel));
}

struct finding check_headers(struct doctor *doc)
{
	const char *release = doc->host.release;

	if (has_headers(doc, release))
		return found(CHECK_OK, doc_printf(doc, "/lib/modules/%s/build", release), NULL);
	if (has_module(doc))
		return found(CHECK_SKIPPED, "not installed, and not needed to run", NULL);
	if (doc->failed)
		return found(CHECK_SKIPPED, "not installed", NULL);
	if (!host_exists(&doc->host, "/lib/modules/@"))
		return found(CHECK_FAIL,
			     doc_printf(doc, "the module is not loaded and /lib/modules/%s %s",
					release,
					"is missing, so this is a container or the kernel was uninstalled"),
			     "sudo modprobe lockmon   # run this on the host, or boot an installed kernel");
	return found(CHECK_FAIL,
		     doc_printf(doc, "no module is installed for %s, %s", release,
				"and the kernel headers are missing"),
		     fix_headers(doc, release));
}

static struct finding found_old_module(struct doctor *doc, const char *release)
{
	return found(CHECK_WARN,
		     doc_printf(doc, "kernel %s still has the module from before an upgrade", release),
		     fix_build(doc, release));
}

/* A kernel installs even if lockmon fails to build for it, so warn before it is booted. */
static struct finding check_newest_kernel(struct doctor *doc)
{
	struct host *host = &doc->host;
	const char *newest = host_newest(host, "/lib/modules/*/kernel");
	const char *index = host_read(host, doc_printf(doc, "/lib/modules/%s/modules.dep", newest), NULL);
	bool is_newer = strverscmp(newest, host->release) > 0;

	if (is_newer && strstr(index, OLD_MODULE))
		return found_old_module(doc, newest);
	if (is_newer && !strstr(index, "/lockmon.ko"))
		return found(CHECK_WARN,
			     doc_printf(doc, "no module is built for the newer kernel %s", newest),
			     fix_build(doc, newest));
	return found(CHECK_OK, doc_printf(doc, "lockmon/%s is installed", doc->dkms_version),
		     NULL);
}

struct finding check_dkms(struct doctor *doc)
{
	struct host *host = &doc->host;
	const char *log = doc_printf(doc, "/var/lib/dkms/lockmon/%s/build/make.log",
				     doc->dkms_version);
	const char *text = doc_printf(doc, "no module is installed for %s", host->release);

	if (!*doc->dkms_version && has_module(doc))
		return found(CHECK_SKIPPED,
			     "DKMS does not manage the module, so it will not be rebuilt for new kernels",
			     NULL);
	if (!*doc->dkms_version)
		return found(CHECK_FAIL, "no module is installed, and DKMS has no source for it",
			     fix_install(doc));
	if (strstr(host->module.path, OLD_MODULE))
		return found_old_module(doc, host->release);
	if (*host->module.path)
		return check_newest_kernel(doc);

	if (strstr(host_line(host, log), doc_printf(doc, " %s ", host->release)))
		text = doc_printf(doc, "%s because the build failed; see %s", text, log);
	return found(fail_unless_loaded(doc), text, fix_build(doc, host->release));
}
