// SPDX-License-Identifier: GPL-2.0
#include "doctor/running.h"

#include <string.h>

#include <linux/capability.h>

#include "doctor/build.h"
#include "model/type.h"

#define CLOCKS "/sys/devices/system/clocksource/clocksource0/"
/* The types that most contention is on. */
#define COMMON_TYPES (BIT(LOCKMON_TYPE_SPINLOCK) | BIT(LOCKMON_TYPE_MUTEX) | \
		      BIT(LOCKMON_TYPE_RWSEM_READ) | BIT(LOCKMON_TYPE_RWSEM_WRITE))

struct finding check_module(struct exam *exam)
{
	const char *words = exam->link->message;

	if (exam->fault == LINK_FAILED)
		return found(VERDICT_FAIL, words,
			     "sudo lockmon status; sudo dmesg | tail   # show what is in the way");
	if (exam->loaded)
		return found(VERDICT_OK, "loaded", NULL);
	if (exam->explained)
		return found(VERDICT_UNCHECKED, "not loaded", NULL);
	if (exam->fault == LINK_NO_MODULE)
		return found(VERDICT_FAIL, "the module is not loaded", "sudo modprobe lockmon");
	if (!host_capable(&exam->host, CAP_SYS_MODULE))
		return found(VERDICT_FAIL,
			     "the module is not loaded, and loading it takes CAP_SYS_MODULE",
			     "sudo modprobe lockmon   # outside any container or sandbox");

	words = exam_text(exam, "the module does not load: %s", words);
	/* These are what a module built for other headers gets. */
	if (strstr(words, "Exec format") || strstr(words, "Invalid argument") ||
	    strstr(words, "Unknown symbol"))
		return found(VERDICT_FAIL, words, mend_rebuild(exam));
	return found(VERDICT_FAIL, words,
		     "sudo modprobe --verbose lockmon; sudo dmesg | tail   # shows what stops it");
}

struct finding check_privilege(struct exam *exam)
{
	struct host *host = &exam->host;
	bool capable = host_capable(host, CAP_PERFMON) || host_capable(host, CAP_SYS_ADMIN);

	if (exam->fault == LINK_DENIED && capable)
		return found(VERDICT_FAIL,
			     "permission denied, despite the capabilities: a security module forbids it",
			     "sudo journalctl -b --grep denied   # names the policy");
	if (exam->fault != LINK_DENIED && (exam->loaded || capable))
		return found(VERDICT_OK, "enough", NULL);
	if (host_in_user_namespace(host))
		return found(VERDICT_FAIL,
			     "permission denied: CAP_PERFMON does not count in a user namespace",
			     "sudo lockmon ...   # on the host");
	return found(VERDICT_FAIL, "permission denied: this takes CAP_PERFMON or CAP_SYS_ADMIN",
		     "sudo lockmon ...");
}

static const char *mend_reload(struct exam *exam)
{
	if (host_has(&exam->host, "/etc/systemd/system/multi-user.target.wants/lockmon.service"))
		return "sudo systemctl stop lockmon && sudo rmmod lockmon && sudo systemctl start lockmon";
	return "sudo rmmod lockmon && sudo modprobe lockmon   # once captures have ended";
}

struct finding check_versions(struct exam *exam)
{
	const char *installed = exam->host.module.version, *running = exam->link->hello.version;
	enum verdict verdict = exam->fault == LINK_MISMATCH ? VERDICT_FAIL : VERDICT_WARN;
	const char *text;

	if (!*running)
		running = host_line(&exam->host, "/sys/module/lockmon/version");
	if (!*running && !*installed)
		return found(VERDICT_UNCHECKED, "tool " LOCKMON_VERSION, NULL);

	text = exam_text(exam, "tool %s, %s module %s", LOCKMON_VERSION,
			 *running ? "loaded" : "installed", *running ? running : installed);
	if (exam->fault == LINK_MISMATCH)
		text = exam_text(exam, "%s: they speak protocols %u and %u", text, LOCKMON_PROTOCOL,
				 exam->link->hello.protocol);
	if (*running && *installed && strcmp(running, installed))
		return found(verdict, exam_text(exam, "%s; module %s is installed", text, installed),
			     mend_reload(exam));
	if (exam->fault == LINK_MISMATCH || strcmp(*running ? running : installed, LOCKMON_VERSION))
		return found(verdict, text,
			     "sudo make install   # or install lockmon and lockmon-dkms of one version");
	return found(VERDICT_OK, text, NULL);
}

static bool is_slow(const char *clock)
{
	return !strcmp(clock, "hpet") || !strcmp(clock, "acpi_pm") || !strcmp(clock, "pit");
}

struct finding check_clock(struct exam *exam)
{
	const char *clock = host_line(&exam->host, CLOCKS "current_clocksource");
	char *others = exam_text(exam, "%s", host_line(&exam->host, CLOCKS "available_clocksource"));
	const char *text, *other;

	if (!*clock)
		return found(VERDICT_UNCHECKED, "not shown", NULL);
	if (is_slow(clock))
		text = exam_text(exam, "%s is slow to read, and each wait reads it twice", clock);
	else if (strstr(clock, "jiffies"))
		text = exam_text(exam, "%s counts whole ticks, so short waits measure 0", clock);
	else
		return found(VERDICT_OK, clock, NULL);

	/* The kernel lists the best first. */
	while ((other = strsep(&others, " "))) {
		if (*other && !is_slow(other) && !strstr(other, "jiffies"))
			return found(VERDICT_WARN, text,
				     exam_text(exam, "echo %s | sudo tee %scurrent_clocksource", other,
					       CLOCKS));
	}
	return found(VERDICT_WARN, text,
		     "sudo dmesg | grep -i clocksource   # shows why there is no better one");
}

struct finding check_coverage(struct exam *exam)
{
	const struct link_hello *hello = &exam->link->hello;
	uint32_t missing = TYPES_KNOWN & ~hello->types;
	const char *source = "tracepoints", *text;
	bool uses_kprobes = true;
	char list[TYPES_TEXT_SIZE];

	if (exam->fault != LINK_OK)
		return found(VERDICT_UNCHECKED, "the module has not said", NULL);
	if (!(hello->features & LOCKMON_F_TRACEPOINTS))
		source = "kprobes";
	else if (hello->features & LOCKMON_F_SPIN_BLIND && hello->features & LOCKMON_F_KRETPROBES)
		source = "tracepoints, and kprobes for spinlocks";
	else
		uses_kprobes = false;

	if (uses_kprobes && *host_line(&exam->host, "/proc/sys/kernel/ftrace_enabled") == '0')
		return found(VERDICT_WARN, "kprobes may see nothing while ftrace is switched off",
			     "sudo sysctl kernel.ftrace_enabled=1");
	if (!missing)
		return found(VERDICT_OK, exam_text(exam, "every lock type, by %s", source), NULL);
	text = exam_text(exam, "every lock type but %s, by %s", types_list(list, missing), source);
	if (missing & COMMON_TYPES)
		return found(VERDICT_WARN, text,
			     "sudo reboot   # into a kernel from 5.19 on, with CONFIG_KRETPROBES");
	return found(VERDICT_OK, text, NULL);
}

struct finding check_names(struct exam *exam)
{
	uint32_t features = exam->link->hello.features;

	if (exam->fault != LINK_OK)
		return found(VERDICT_UNCHECKED, "the module has not said", NULL);
	if (!(features & LOCKMON_F_DATA_SYMBOLS))
		return found(VERDICT_WARN, "without CONFIG_KALLSYMS_ALL, static locks have no names",
			     "sudo lockmon dump --kallsyms /boot/System.map-$(uname -r)   # or --vmlinux");
	return found(VERDICT_OK,
		     exam_text(exam, "symbols, structures%s%s",
			       features & LOCKMON_F_SLAB_NAMES ? ", slab caches" : "",
			       features & LOCKMON_F_ADDRESSES ? "" : "; addresses are hidden"),
		     NULL);
}
