// SPDX-License-Identifier: GPL-2.0
/* Runs doctor on fake hosts. Each is a healthy host with a few files changed. */
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "doctor/doctor.h"
#include "model/type.h"
#include "util/error.h"

/* Last, as it has a macro named fail. */
#include <cmocka.h>

#define RELEASE		"6.1.0-9-amd64"
#define MODULES		"lib/modules/" RELEASE
#define DKMS		"var/lib/dkms/lockmon/" LOCKMON_VERSION
#define CLOCKS		"sys/devices/system/clocksource/clocksource0/"
#define EFI		"sys/firmware/efi/"
#define BASE_CONFIG	"CONFIG_64BIT=y\nCONFIG_SMP=y\nCONFIG_MODULES=y\nCONFIG_NET=y\n" \
			"CONFIG_KALLSYMS=y\nCONFIG_STACKTRACE=y\n"
#define MODINFO(lines)	"#!/bin/sh\ncat <<END\nfilename:       /x/lockmon.ko.xz\n" lines "END\n"
#define THIS_VERSION	"version:        " LOCKMON_VERSION "\nsrcversion:     0AB\n"

#define NO_MODULE	{ "sbin/modinfo", NULL }
#define NO_HEADERS	{ MODULES "/build/Makefile", NULL }
#define NO_DKMS		{ DKMS "/source/dkms.conf", NULL }
#define UNSIGNED	{ "sbin/modinfo", MODINFO(THIS_VERSION) }
#define UNPRIVILEGED	{ "proc/self/status", "CapEff:\t0000000000000000\n" }
#define CONFIG(text)	{ "boot/config-" RELEASE, BASE_CONFIG text }
#define KERNEL(release)	{ "proc/sys/kernel/osrelease", release "\n" }
#define INSTALLED(release) { "lib/modules/" release "/modules.dep", "" }
#define LIKE_FEDORA	{ "etc/os-release", "ID=\"x\"\nID_LIKE=\"rhel fedora\"\n" }
#define EL8		"4.18.0-553.el8_10.x86_64"
#define AMAZON		"6.12.20-23.97.amzn2023.x86_64"
#define DKMS_2		{ "usr/sbin/dkms", "#!/bin/bash\nsign_tool=\n" }
#define DKMS_2_6	{ "usr/sbin/dkms", "#!/bin/bash\n" }
#define SIGN_TOOL	{ "etc/dkms/framework.conf", "sign_tool=/a\n" }
#define REBUILD		"dkms remove lockmon/" LOCKMON_VERSION " -k " RELEASE "; sudo /usr/src/lockmon-"
#define LOCKDOWN	{ "sys/kernel/security/lockdown", "none [integrity] confidentiality\n" }
#define SECURE_BOOT	{ EFI "efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", \
			  "\6\1\1\1\1" }
#define REJECTED	LINK_LOAD_FAILED, "could not insert 'lockmon': Key was rejected by service"
#define FORBIDDEN	LINK_LOAD_FAILED, "could not insert 'lockmon': Operation not permitted"
#define NOT_FOUND	LINK_LOAD_FAILED, "Module lockmon not found"
#define SILENT_KPROBE	.uncovered = BIT(LOCKMON_TYPE_SPINLOCK), .by_kprobe = BIT(LOCKMON_TYPE_SPINLOCK)

/* With no content, the file is removed. */
struct file {
	const char *path;
	const char *content;
};

struct scenario {
	const char *name;
	enum link_fault fault;
	const char *message;
	struct file changes[5];
	/* The start of the first problem reported, and text expected in it and in its fix. */
	const char *start;
	const char *cause;
	const char *fix;
	uint32_t uncovered;
	const char *version;
	uint32_t by_kprobe;
	uint32_t unverified;
};

static const struct file healthy[] = {
	{ "proc/sys/kernel/osrelease", RELEASE "\n" },
	{ "proc/self/status", "Name:\tlockmon\nCapEff:\t000001ffffffffff\n" },
	{ "proc/self/uid_map", "         0          0 4294967295\n" },
	{ "etc/os-release", "ID=debian\n" },
	{ "sys/kernel/security/lockdown", "[none] integrity confidentiality\n" },
	{ CLOCKS "current_clocksource", "tsc\n" },
	{ MODULES "/build/Makefile", "" },
	{ DKMS "/source/dkms.conf", "" },
	{ "var/lib/dkms/mok.pub", "certificate" },
	{ "usr/sbin/dkms", "#!/bin/bash\nmok_certificate=\n" },
	{ "sbin/modinfo", MODINFO(THIS_VERSION "sig_id:  PKCS#7\nsigner:  DKMS key\n") },
	CONFIG("CONFIG_TRACEPOINTS=y\nCONFIG_KRETPROBES=y\n"),
};

static struct scenario scenarios[] = {
	{ .name = "healthy", LINK_OK },
	{ .name = "healthy under Secure Boot", LINK_OK, "", { SECURE_BOOT, LOCKDOWN } },
	{ .name = "unsigned where that is allowed", LINK_OK, "", { UNSIGNED } },
	{ .name = "a prebuilt module", LINK_OK, "", { NO_HEADERS, NO_DKMS } },
	{ .name = "a container", LINK_OK, "", { NO_HEADERS, NO_DKMS, NO_MODULE } },
	{ .name = "an old kernel", NOT_FOUND, { NO_MODULE, { "proc/sys/kernel/osrelease", "4.9.0-1\n" } },
	  "FAIL  kernel", "4.9.0-1 is older than 4.19", "apt-get install linux-image-$(dpkg" },
	{ .name = "an old kernel on Ubuntu", NOT_FOUND,
	  { NO_MODULE, KERNEL("4.15.0-9-generic"), { "etc/os-release", "ID=ubuntu\nID_LIKE=debian\n" } },
	  "FAIL  kernel", "older than 4.19", "apt-get install linux-generic-hwe-" },
	{ .name = "Ubuntu 20.04", NOT_FOUND, { NO_MODULE, KERNEL("5.4.0-9-generic"), INSTALLED("5.4.0-9-generic") },
	  "FAIL  headers", "headers are missing", "apt-get install linux-headers-5.4.0-9-generic" },
	{ .name = "EL 8.2", NOT_FOUND, { NO_MODULE, KERNEL("4.18.0-193.el8.x86_64"), LIKE_FEDORA },
	  "FAIL  kernel", "older than 4.18.0-240", "dnf install kernel " },
	{ .name = "EL 8.10", NOT_FOUND, { NO_MODULE, KERNEL(EL8), INSTALLED(EL8), LIKE_FEDORA },
	  "FAIL  headers", "headers are missing", "dnf install /usr/src/kernels/" EL8 },
	{ .name = "Amazon Linux 2023", NOT_FOUND,
	  { NO_MODULE, KERNEL(AMAZON), INSTALLED(AMAZON), { "etc/os-release", "ID=\"amzn\"\nID_LIKE=\"fedora\"\n" } },
	  "FAIL  headers", "headers are missing", "dnf install /usr/src/kernels/" AMAZON },
	{ .name = "no tracepoints", NOT_FOUND, { NO_MODULE, CONFIG("# CONFIG_TRACEPOINTS is not set\n") },
	  "FAIL  kernel", "lacks CONFIG_TRACEPOINTS\n", "linux-image" },
	{ .name = "kretprobes are optional", NOT_FOUND, { NO_MODULE, CONFIG("CONFIG_TRACEPOINTS=y\n") },
	  "FAIL  dkms", "no module is installed for " RELEASE, "dkms.sh build" },
	{ .name = "the module finds nothing to probe", LINK_UNSUPPORTED, "", {},
	  "FAIL  kernel", "unsupported kernel", "linux-image" },
	{ .name = "no headers", NOT_FOUND, { NO_MODULE, NO_HEADERS },
	  "FAIL  headers", "headers are missing", "apt-get install linux-headers-" RELEASE },
	{ .name = "never installed", NOT_FOUND, { NO_MODULE, NO_DKMS },
	  "FAIL  dkms", "DKMS has no source", "lockmon-dkms" },
	{ .name = "a deleted module file", LINK_LOAD_FAILED, "Unknown symbol in module",
	  { { "sbin/modinfo", MODINFO("") "exit 1\n" } },
	  "FAIL  dkms", "no module is installed", "dkms.sh build" },
	{ .name = "a failed build", NOT_FOUND,
	  { NO_MODULE, { DKMS "/build/make.log", "DKMS make.log for kernel " RELEASE " (x)\n" } },
	  "FAIL  dkms", "build failed; see /" DKMS "/build/make.log",
	  "/usr/src/lockmon-" LOCKMON_VERSION "/scripts/dkms.sh build " RELEASE },
	{ .name = "the next kernel has no module", LINK_OK, "",
	  { { "lib/modules/6.1.0-10-amd64/kernel/x", "" }, { MODULES "/kernel/x", "" } },
	  "warn  dkms", "newer kernel 6.1.0-10-amd64", "linux-headers-6.1.0-10-amd64" },
	{ .name = "an upgrade kept the old module", LINK_OK, "",
	  { { "sbin/modinfo", "#!/bin/sh\necho filename: /" MODULES "/lockmon-old/lockmon.ko\n" } },
	  "warn  dkms", RELEASE " still has the module from before", "dkms.sh build " RELEASE },
	{ .name = "it did so for the next kernel", LINK_OK, "",
	  { { "lib/modules/6.1.0-10-amd64/kernel/x", "" },
	    { "lib/modules/6.1.0-10-amd64/modules.dep", "lockmon-old/lockmon.ko.xz:\n" } },
	  "warn  dkms", "6.1.0-10-amd64 still has the module", "linux-headers-6.1.0-10-amd64" },
	{ .name = "unsigned", REJECTED, { SECURE_BOOT, LOCKDOWN, UNSIGNED },
	  "FAIL  signature", "unsigned, and Secure Boot", REBUILD },
	{ .name = "unsigned by DKMS 2, which would not sign a rebuild", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, UNSIGNED, DKMS_2 },
	  "FAIL  signature", "unsigned", "sha256 KEY CERTIFICATE /x/lockmon.ko   # DKMS 2" },
	{ .name = "unsigned by DKMS 2, which now has a tool", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, UNSIGNED, DKMS_2, SIGN_TOOL },
	  "FAIL  signature", "unsigned", REBUILD },
	{ .name = "unsigned by DKMS 2.6, which ignores that tool", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, UNSIGNED, DKMS_2_6, SIGN_TOOL },
	  "FAIL  signature", "unsigned", "sign-file sha256 KEY CERTIFICATE" },
	{ .name = "unsigned, with no headers to rebuild it", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, UNSIGNED, NO_HEADERS },
	  "FAIL  signature", "unsigned", "apt-get install linux-headers-" RELEASE },
	{ .name = "unsigned and compressed", REJECTED, { SECURE_BOOT, LOCKDOWN, UNSIGNED, NO_DKMS },
	  "FAIL  signature", "unsigned", "xz -d /x/lockmon.ko.xz && sudo depmod && sudo /lib/" },
	{ .name = "unsigned where Secure Boot alone locks down", FORBIDDEN,
	  { SECURE_BOOT, UNSIGNED, { "sys/kernel/security/lockdown", NULL },
	    CONFIG("CONFIG_LOCK_DOWN_IN_EFI_SECURE_BOOT=y\n") },
	  "FAIL  signature", "unsigned, and Secure Boot", REBUILD },
	{ .name = "unsigned, seen without root", LINK_NO_MODULE, "",
	  { SECURE_BOOT, LOCKDOWN, UNSIGNED, UNPRIVILEGED },
	  "FAIL  signature", "unsigned", REBUILD },
	{ .name = "key not enrolled", REJECTED, { SECURE_BOOT, LOCKDOWN },
	  "FAIL  key", "\"DKMS key\", is not enrolled", "mokutil --import /var/lib/dkms/mok.pub" },
	{ .name = "the fleet's key comes first", REJECTED, { SECURE_BOOT, LOCKDOWN },
	  "FAIL  key", "is not enrolled",
	  "mok_certificate for your fleet's key, as in secure-boot.md. Or enrol DKMS's own, whose private key stays on this host" },
	{ .name = "the same, with Ubuntu's DKMS 2", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, DKMS_2, { "var/lib/shim-signed/mok/MOK.der", "u" } },
	  "FAIL  key", "is not enrolled", "set sign_tool for your fleet's key" },
	{ .name = "signed elsewhere, so DKMS's key would not help", REJECTED, { SECURE_BOOT, LOCKDOWN, NO_DKMS },
	  "FAIL  key", "is not enrolled", "mokutil --import CERTIFICATE " },
	{ .name = "key not enrolled, refused by lockdown", FORBIDDEN, { SECURE_BOOT, LOCKDOWN },
	  "FAIL  key", "is not enrolled", "mokutil --import" },
	{ .name = "a key of the site's", REJECTED,
	  { SECURE_BOOT, LOCKDOWN,
	    { "etc/dkms/framework.conf", "mok_certificate=\"/a.der\"\n" } },
	  "FAIL  key", "is not enrolled", "mokutil --import /a.der " },
	{ .name = "the same, in a file that DKMS reads later", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, { "etc/dkms/framework.conf", "mok_certificate=/a.der\n" },
	    { "etc/dkms/framework.conf.d/site.conf", "mok_certificate=/c.der\n" },
	    { "etc/dkms/framework.conf.d/then.conf", "verbose=1\n" } },
	  "FAIL  key", "is not enrolled", "mokutil --import /c.der " },
	{ .name = "the same, indented, bare and with a comment", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, { "b.der", "b" }, { EFI "mok-variables/MokListRT", "abc" },
	    { "etc/dkms/framework.conf", "  mok_certificate=/b.der  # ours\r\n" } },
	  "FAIL  key", "/b.der is enrolled", REBUILD },
	{ .name = "enrolment pending", REJECTED,
	  { SECURE_BOOT, LOCKDOWN,
	    { EFI "efivars/MokNew-605dab50-e046-4300-abb6-3dd810dd8b23", "" } },
	  "FAIL  key", "waiting to be enrolled", "reboot" },
	{ .name = "signed with an earlier key", REJECTED,
	  { SECURE_BOOT, LOCKDOWN,
	    { EFI "mok-variables/MokListRT", "a certificate, and more" } },
	  "FAIL  key", "with another key", REBUILD },
	{ .name = "a signer's name is whole", REJECTED,
	  { SECURE_BOOT, LOCKDOWN, { "sbin/modinfo", MODINFO("sig_id: x\nsigner: a site's key\n") } },
	  "FAIL  key", "\"a site's key\"", "mokutil" },
	{ .name = "a signer's name is escaped", REJECTED,
	  { SECURE_BOOT, LOCKDOWN,
	    { "sbin/modinfo", MODINFO("sig_id: PKCS#7\nsigner: \033[2J\n") } },
	  "FAIL  key", "[2J", "mokutil" },
	{ .name = "lockdown", FORBIDDEN, { LOCKDOWN },
	  "FAIL  lockdown", "lockdown refuses the module", "remove lockdown=" },
	{ .name = "enforced signatures", REJECTED,
	  { UNSIGNED, { "sys/module/module/parameters/sig_enforce", "Y\n" } },
	  "FAIL  lockdown", "module.sig_enforce refuses", "remove module.sig_enforce=" },
	{ .name = "loading is switched off", FORBIDDEN,
	  { SECURE_BOOT, LOCKDOWN, { "proc/sys/kernel/modules_disabled", "1\n" } },
	  "FAIL  lockdown", "modules_disabled", "modules-load.d" },
	{ .name = "a sandbox is not taken for a bad key", FORBIDDEN,
	  { SECURE_BOOT, LOCKDOWN, { "proc/self/status", "CapEff:\t0000004000000000\n" } },
	  "FAIL  module", "CAP_SYS_MODULE", "modprobe lockmon" },
	{ .name = "not loaded", LINK_NO_MODULE, "", { UNPRIVILEGED },
	  "FAIL  module", "not loaded", "sudo modprobe lockmon" },
	{ .name = "built for other headers", LINK_LOAD_FAILED, "Exec format error", {},
	  "FAIL  module", "Exec format error", "dkms remove" },
	{ .name = "no privilege", LINK_DENIED, "", { UNPRIVILEGED },
	  "FAIL  privilege", "CAP_PERFMON or CAP_SYS_ADMIN", "sudo lockmon" },
	{ .name = "root of a user namespace", LINK_DENIED, "", { { "proc/self/uid_map", "0 1000 1\n" } },
	  "FAIL  privilege", "user namespace", "on the host" },
	{ .name = "an old module still loaded", LINK_OK, "", {},
	  "warn  versions", "loaded module 0.0.1", "rmmod lockmon", .version = "0.0.1" },
	{ .name = "an old protocol still loaded", LINK_MISMATCH, "", {},
	  "FAIL  versions", "tool " LOCKMON_VERSION ", loaded module 0.0.1", "rmmod lockmon",
	  .version = "0.0.1" },
	{ .name = "an old tool", LINK_MISMATCH, "", { { "sbin/modinfo", MODINFO("version: 99\n") } },
	  "FAIL  versions", "loaded module 99", "at the same version", .version = "99" },
	{ .name = "a slow clock", LINK_OK, "",
	  { { CLOCKS "current_clocksource", "hpet\n" },
	    { CLOCKS "available_clocksource", "hpet tsc acpi_pm " } },
	  "warn  clock", "hpet is slow", "echo tsc |" },
	{ .name = "only slow clocks", LINK_OK, "",
	  { { CLOCKS "current_clocksource", "hpet\n" },
	    { CLOCKS "available_clocksource", "hpet acpi_pm " } },
	  "warn  clock", "hpet is slow", "dmesg" },
	{ .name = "spinlocks unseen", LINK_OK, "", {},
	  "warn  coverage", "every lock type except spinlock", "CONFIG_KRETPROBES",
	  .uncovered = BIT(LOCKMON_TYPE_SPINLOCK) },
	{ .name = "a rare type unseen", LINK_OK, .uncovered = BIT(LOCKMON_TYPE_PCPU_SEM_READ) },
	{ .name = "ftrace switched off", LINK_OK, "", { { "proc/sys/kernel/ftrace_enabled", "0" } },
	  "warn  coverage", "did not see a staged wait", "kernel.ftrace_enabled=1", SILENT_KPROBE },
	{ .name = "kprobes switched off", LINK_OK, "", { { "sys/kernel/debug/kprobes/enabled", "0" } },
	  "warn  coverage", "except spinlock", "echo 1 |", SILENT_KPROBE },
	{ .name = "a slow path replaced", LINK_OK, "", {},
	  "warn  coverage", "except spinlock", "livepatch", SILENT_KPROBE },
	{ .name = "too busy to test", LINK_OK, "", {}, "warn  coverage", "unverified", "doctor",
	  .unverified = BIT(LOCKMON_TYPE_MUTEX) },
	{ .name = "no capture can start", LINK_FAILED, "8 captures are running",
	  { { "sys/module/lockmon/version", LOCKMON_VERSION } },
	  "FAIL  module", "8 captures", "lockmon status" },
};

static void apply(const char *root, const struct file *file)
{
	char *path = xasprintf("%s/%s", root, file->path);
	FILE *stream;

	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	if (file->content) {
		stream = fopen(path, "w");
		assert_non_null(stream);
		fputs(file->content, stream);
		assert_int_equal(fclose(stream), 0);
		assert_int_equal(chmod(path, 0700), 0);
	} else {
		assert_int_equal(remove(path), 0);
	}
	free(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

static void expect(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("no '%s' in:\n%s", part, text);
}

static void check_report(const struct scenario *scenario, char *report, bool passed)
{
	char *fix;

	assert_null(strchr(report, '\033'));
	if (!scenario->start) {
		assert_string_equal(report, "");
		assert_true(passed);
		return;
	}
	if (strncmp(report, scenario->start, strlen(scenario->start)))
		fail_msg("'%s' is not first in:\n%s", scenario->start, report);
	assert_int_equal(passed, scenario->start[0] != 'F');

	fix = strstr(report, "fix:");
	assert_non_null(fix);
	*strchrnul(fix, '\n') = '\0';
	expect(fix, scenario->fix);
	*fix = '\0';
	expect(report, scenario->cause);
	if (!passed) {
		expect(error_message(), scenario->cause);
		expect(error_message(), scenario->fix);
	}
}

static void run_scenario(void **state)
{
	const struct scenario *scenario = *state;
	char root[] = "/tmp/lockmon-doctor.XXXXXX", *report;
	const struct capture_info trial = {
		.covered = TYPES_KNOWN & ~scenario->uncovered,
		.by_kprobe = scenario->by_kprobe,
		.unverified = scenario->unverified,
	};
	struct link link = {};
	size_t size;
	FILE *out = open_memstream(&report, &size);
	bool passed;

	assert_non_null(mkdtemp(root));
	for (size_t i = 0; i < ARRAY_SIZE(healthy); i++)
		apply(root, &healthy[i]);
	for (size_t i = 0; i < ARRAY_SIZE(scenario->changes) && scenario->changes[i].path; i++)
		apply(root, &scenario->changes[i]);
	snprintf(link.message, sizeof(link.message), "%s", scenario->message ?: "");
	if (scenario->fault == LINK_OK || scenario->fault == LINK_MISMATCH) {
		snprintf(link.hello.version, sizeof(link.hello.version), "%s",
			 scenario->version ?: LOCKMON_VERSION);
		link.hello.types = TYPES_KNOWN & ~scenario->uncovered;
		link.hello.features = ~0U;
	}

	passed = doctor_report(out, root, scenario->fault, &link, &trial, NULL, true);
	doctor_explain(root, scenario->fault, &link);
	fclose(out);
	nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	check_report(scenario, report, passed);
	free(report);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(scenarios)];

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		tests[i] = (struct CMUnitTest){ scenarios[i].name, run_scenario,
						.initial_state = &scenarios[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
