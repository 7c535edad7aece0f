// SPDX-License-Identifier: GPL-2.0
#include "doctor/running.h"

#include <string.h>

#include <linux/capability.h>

#include "doctor/build.h"
#include "model/type.h"

/* Older kernels' headers lack it. */
#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

#define CLOCKS "/sys/devices/system/clocksource/clocksource0/"
#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"
/* Most contention is on these types, so it is worth a warning if one is not covered. */
#define COMMON_TYPES (BIT(LOCKMON_TYPE_SPINLOCK) | BIT(LOCKMON_TYPE_MUTEX) | \
		      BIT(LOCKMON_TYPE_RWSEM_READ) | BIT(LOCKMON_TYPE_RWSEM_WRITE))

struct finding check_module(struct doctor *doc)
{
	const char *message = doc->link->message;

	if (doc->fault == LINK_FAILED)
		return found(CHECK_FAIL, message,
			     "sudo lockmon status; sudo dmesg | tail   # look for the cause");
	if (doc->loaded)
		return found(CHECK_OK, "loaded", NULL);
	if (doc->failed)
		return found(CHECK_SKIPPED, "not loaded", NULL);
	if (doc->fault == LINK_NO_MODULE)
		return found(CHECK_FAIL, "the module is not loaded", "sudo modprobe lockmon");
	if (!host_capable(&doc->host, CAP_SYS_MODULE))
		return found(CHECK_FAIL,
			     "the module is not loaded, and loading it needs CAP_SYS_MODULE",
			     "sudo modprobe lockmon   # run this outside any container or sandbox");

	message = doc_printf(doc, "the module does not load: %s", message);
	/* These errors usually mean that it was built against another kernel's headers. */
	if (strstr(message, "Exec format") || strstr(message, "Invalid argument") ||
	    strstr(message, "Unknown symbol"))
		return found(CHECK_FAIL, message, fix_rebuild(doc));
	return found(CHECK_FAIL, message,
		     "sudo modprobe --verbose lockmon; sudo dmesg | tail   # look for the cause");
}

struct finding check_privilege(struct doctor *doc)
{
	struct host *host = &doc->host;
	bool capable = host_capable(host, CAP_PERFMON) || host_capable(host, CAP_SYS_ADMIN);

	if (doc->fault == LINK_DENIED && capable)
		return found(CHECK_FAIL,
			     "permission denied, although this process has the capabilities; a security module such as SELinux or AppArmor is blocking it",
			     "sudo journalctl -b --grep denied   # find the policy that denied it");
	if (doc->fault != LINK_DENIED && (doc->loaded || capable))
		return found(CHECK_OK, "sufficient", NULL);
	if (host_in_user_namespace(host))
		return found(CHECK_FAIL,
			     "permission denied: CAP_PERFMON has no effect in a user namespace",
			     "sudo lockmon ...   # run it on the host");
	return found(CHECK_FAIL, "permission denied: lockmon needs CAP_PERFMON or CAP_SYS_ADMIN",
		     "sudo lockmon ...");
}

static const char *fix_reload(struct doctor *doc)
{
	if (host_exists(&doc->host, "/etc/systemd/system/multi-user.target.wants/lockmon.service"))
		return "sudo systemctl stop lockmon && sudo rmmod lockmon && sudo systemctl start lockmon";
	return "sudo rmmod lockmon && sudo modprobe lockmon   # this ends any running captures";
}

struct finding check_versions(struct doctor *doc)
{
	const char *installed = doc->host.module.version, *running = doc->link->hello.version;
	enum check_status status = doc->fault == LINK_MISMATCH ? CHECK_FAIL : CHECK_WARN;
	const char *text;

	if (!*running)
		running = host_line(&doc->host, "/sys/module/lockmon/version");
	if (!*running && !*installed)
		return found(CHECK_SKIPPED, "tool " LOCKMON_VERSION, NULL);

	text = doc_printf(doc, "tool %s, %s module %s", LOCKMON_VERSION,
			  *running ? "loaded" : "installed", *running ? running : installed);
	if (doc->fault == LINK_MISMATCH)
		text = doc_printf(doc, "%s: their protocols differ (%u and %u)", text,
				  LOCKMON_PROTOCOL, doc->link->hello.protocol);
	if (*running && *installed && strcmp(running, installed))
		return found(status, doc_printf(doc, "%s; module %s is installed but not loaded",
						text, installed),
			     fix_reload(doc));
	if (doc->fault == LINK_MISMATCH || strcmp(*running ? running : installed, LOCKMON_VERSION))
		return found(status, text,
			     "sudo make install   # or install lockmon and lockmon-dkms at the same version");
	return found(CHECK_OK, text, NULL);
}

static bool is_slow(const char *clock)
{
	return !strcmp(clock, "hpet") || !strcmp(clock, "acpi_pm") || !strcmp(clock, "pit");
}

struct finding check_clock(struct doctor *doc)
{
	const char *clock = host_line(&doc->host, CLOCKS "current_clocksource");
	char *others = doc_printf(doc, "%s", host_line(&doc->host, CLOCKS "available_clocksource"));
	const char *text, *other;

	if (!*clock)
		return found(CHECK_SKIPPED, "the kernel does not report its clock source", NULL);
	if (is_slow(clock))
		text = doc_printf(doc, "%s is slow to read, so times are less exact", clock);
	else if (strstr(clock, "jiffies"))
		text = doc_printf(doc, "%s counts whole timer ticks, so short waits measure as 0",
				  clock);
	else
		return found(CHECK_OK, clock, NULL);

	/* The kernel lists the best clock source first. */
	while ((other = strsep(&others, " "))) {
		if (*other && !is_slow(other) && !strstr(other, "jiffies"))
			return found(CHECK_WARN, text,
				     doc_printf(doc, "echo %s | sudo tee %scurrent_clocksource",
						other, CLOCKS));
	}
	return found(CHECK_WARN, text,
		     "sudo dmesg | grep -i clocksource   # see why no faster clock is available");
}

/* Says what to do about lock types that no source reports. */
static const char *fix_coverage(struct doctor *doc, uint32_t missing)
{
	if (!(missing & doc->trial->by_kprobe))
		return "sudo reboot   # into kernel 5.19 or later, built with CONFIG_KRETPROBES";
	if (*host_line(&doc->host, "/proc/sys/kernel/ftrace_enabled") == '0')
		return "sudo sysctl kernel.ftrace_enabled=1";
	if (*host_line(&doc->host, KPROBES_SWITCH) == '0')
		return "echo 1 | sudo tee " KPROBES_SWITCH;
	return "sudo bpftool link; ls /sys/kernel/livepatch   # find what has replaced the slow path";
}

struct finding check_coverage(struct doctor *doc)
{
	const struct capture_info *trial = doc->trial;
	char list[TYPES_TEXT_SIZE];
	const char *text, *sources;
	uint32_t missing;

	if (doc->fault != LINK_OK || !trial)
		return found(CHECK_SKIPPED, "not checked, because the module is unavailable", NULL);
	missing = TYPES_KNOWN & ~trial->covered;
	sources = host_own(&doc->host, capture_sources_text(trial));
	text = doc_printf(doc, "every lock type%s%s, using %s", missing ? " except " : "",
			  missing ? types_list(list, missing) : "", sources);
	if (missing & trial->by_kprobe)
		text = doc_printf(doc, "%s; a kprobe is attached, but did not see a staged wait", text);
	if (missing & (COMMON_TYPES | trial->by_kprobe))
		return found(CHECK_WARN, text, fix_coverage(doc, missing));
	if (trial->unverified)
		return found(CHECK_WARN,
			     doc_printf(doc, "%s; unverified, as no wait could be staged in time: %s",
					text, types_list(list, trial->unverified & TYPES_KNOWN)),
			     "sudo lockmon doctor   # again, when the host is less busy");
	return found(CHECK_OK, text, NULL);
}

struct finding check_names(struct doctor *doc)
{
	uint32_t features = doc->link->hello.features;

	if (doc->fault != LINK_OK)
		return found(CHECK_SKIPPED, "not checked, because the module is unavailable", NULL);
	if (!(features & LOCKMON_F_DATA_SYMBOLS))
		return found(CHECK_WARN,
			     "the kernel lacks CONFIG_KALLSYMS_ALL, so static locks cannot be named",
			     "sudo lockmon dump --kallsyms /boot/System.map-$(uname -r)   # or --vmlinux");
	return found(CHECK_OK,
		     doc_printf(doc, "locks are named from symbols, structures%s%s",
				features & LOCKMON_F_SLAB_NAMES ? ", slab caches" : "",
				features & LOCKMON_F_ADDRESSES ? "" : "; addresses are hidden"),
		     NULL);
}

struct finding check_filters(struct doctor *doc)
{
	if (doc->fault != LINK_OK || !doc->running)
		return found(CHECK_SKIPPED, "not checked, because the module is unavailable", NULL);

	for (size_t i = 0; i < doc->running->count; i++) {
		const struct capture *capture = &doc->running->items[i];
		char *absent = unmatched_text(&capture->info.unmatched);

		if (absent)
			return found(CHECK_WARN,
				     doc_printf(doc, "part of the filter of '%s' matches nothing: %s",
						capture->name, host_own(&doc->host, absent)),
				     "sudo lockmon status   # check the name, or start what it names");
	}
	return found(CHECK_OK, "everything that a capture's filter names is there", NULL);
}
