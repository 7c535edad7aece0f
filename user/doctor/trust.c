// SPDX-License-Identifier: GPL-2.0
#include "doctor/trust.h"

#include <string.h>

#include <linux/capability.h>

#include "doctor/build.h"

#define EFI_VARIABLES	"/sys/firmware/efi/efivars/"
#define SECURE_BOOT	EFI_VARIABLES "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define KEYS_PENDING	EFI_VARIABLES "MokNew-605dab50-e046-4300-abb6-3dd810dd8b23"
#define KEYS_ENROLLED	"/sys/firmware/efi/mok-variables/MokListRT"
#define UBUNTU_KEY	"/var/lib/shim-signed/mok/MOK.der"
#define DKMS_KEY	"/var/lib/dkms/mok.pub"
/* A variable's file starts with its attributes. */
#define EFI_DATA_OFFSET	4

static bool has_secure_boot(struct host *host)
{
	size_t size;
	const char *variable = host_read(host, SECURE_BOOT, &size);

	return size > EFI_DATA_OFFSET && variable[EFI_DATA_OFFSET] == 1;
}

/* Returns "integrity", "confidentiality" or NULL. */
static const char *lockdown_level(struct host *host)
{
	const char *levels = host_line(host, "/sys/kernel/security/lockdown");

	/* Without securityfs, which containers lack, go by what the kernel was told. */
	if (!*levels)
		levels = host_line(host, "/proc/cmdline");
	if (strstr(levels, "[confidentiality]") || strstr(levels, "lockdown=confidentiality"))
		return "confidentiality";
	if (strstr(levels, "[integrity]") || strstr(levels, "lockdown=integrity"))
		return "integrity";
	return NULL;
}

/* Returns what insists on a trusted signature, or NULL. */
static const char *enforcer(struct host *host)
{
	bool enforced = *host_line(host, "/sys/module/module/parameters/sig_enforce") == 'Y';
	bool locked = lockdown_level(host);

	if (!enforced && !locked)
		return NULL;
	if (has_secure_boot(host))
		return "Secure Boot";
	return locked ? "lockdown" : "module.sig_enforce";
}

static bool loading_is_off(struct host *host)
{
	return *host_line(host, "/proc/sys/kernel/modules_disabled") == '1';
}

/*
 * Which keyrings count differs among kernels, so only a refused load proves that
 * a key is not trusted. Its error differs too, and lockdown's has other causes.
 */
static bool key_was_refused(struct exam *exam)
{
	struct host *host = &exam->host;
	const char *words = exam->link->message;

	if (exam->fault != LINK_LOAD_FAILED || !host->module.is_signed || !enforcer(host))
		return false;
	if (strstr(words, "Operation not permitted"))
		return lockdown_level(host) && host_capable(host, CAP_SYS_MODULE) &&
		       !loading_is_off(host);
	return strstr(words, "Key was rejected") || strstr(words, "Required key not available");
}

static const char *mend_enforcement(struct exam *exam)
{
	return exam_text(exam, "sudoedit /etc/default/grub   # drop %s=, update GRUB and reboot; %s",
			 enforcer(&exam->host), "or sign with a key built into the kernel");
}

struct finding check_lockdown(struct exam *exam)
{
	struct host *host = &exam->host;
	const char *level = lockdown_level(host), *name = enforcer(host);
	bool is_unsigned = *host->module.path && !host->module.is_signed;

	if (!exam->loaded && loading_is_off(host))
		return found(VERDICT_FAIL, "kernel.modules_disabled forbids loading until a reboot",
			     "echo lockmon | sudo tee /etc/modules-load.d/lockmon.conf   # then reboot");
	if (!name)
		return found(VERDICT_OK, "none", NULL);
	if (!exam->loaded && !has_secure_boot(host) && (is_unsigned || key_was_refused(exam)))
		return found(VERDICT_FAIL,
			     exam_text(exam, "%s refuses the module, and %s", name,
				       "without Secure Boot no key can be enrolled for it"),
			     mend_enforcement(exam));
	if (!level)
		return found(VERDICT_OK, exam_text(exam, "%s: modules must be signed", name), NULL);
	return found(VERDICT_OK,
		     exam_text(exam, "%s: modules must be signed, and -J is refused%s", level,
			       strcmp(level, "integrity") ? "; locks have ids for addresses" : ""),
		     NULL);
}

struct finding check_signature(struct exam *exam)
{
	const struct module_file *module = &exam->host.module;
	const char *name = enforcer(&exam->host), *mend = mend_rebuild(exam);

	if (!*module->path)
		return found(VERDICT_UNCHECKED, "no module file", NULL);
	if (module->is_signed)
		return found(VERDICT_OK, exam_text(exam, "signed by \"%s\"", module->signer), NULL);
	if (!name)
		return found(VERDICT_OK, "unsigned, which this kernel allows", NULL);
	if (!*exam->dkms_version)
		mend = exam_text(exam, "sudo /lib/modules/%s/build/scripts/sign-file sha256 %s %s",
				 exam->host.release, "KEY CERTIFICATE", module->path);
	return found(fail_unless_loaded(exam),
		     exam_text(exam, "the module is unsigned, and %s admits only signed ones", name),
		     mend);
}

/* Where DKMS keeps the certificate that it signs with. */
static const char *certificate_path(struct host *host)
{
	const char *chosen = host_setting(host, "/etc/dkms/framework.conf", "mok_certificate=");

	if (*chosen)
		return chosen;
	if (host_has(host, UBUNTU_KEY))
		return UBUNTU_KEY;
	return host_has(host, DKMS_KEY) ? DKMS_KEY : "CERTIFICATE";
}

static bool is_enrolled(struct host *host, const char *path)
{
	size_t size, list_size;
	const char *certificate = host_read(host, path, &size);
	const char *list = host_read(host, KEYS_ENROLLED, &list_size);

	return size && memmem(list, list_size, certificate, size);
}

static struct finding explain_refusal(struct exam *exam)
{
	struct host *host = &exam->host;
	const char *path = certificate_path(host);
	const char *text = exam_text(exam, "the module's key, \"%s\", is not enrolled",
				     host->module.signer);

	if (!has_secure_boot(host))
		return found(VERDICT_FAIL, text, mend_enforcement(exam));
	if (host_has(host, KEYS_PENDING))
		return found(VERDICT_FAIL, exam_text(exam, "%s, but a key awaits enrolment", text),
			     "sudo reboot   # and choose \"Enroll MOK\" on the console");
	if (is_enrolled(host, path))
		return found(VERDICT_FAIL,
			     exam_text(exam, "%s is enrolled, but the module has another key, %s",
				       path, "or this kernel does not trust enrolled keys"),
			     exam_text(exam, "%s   # if that is not enough: mokutil --trust-mok",
				       mend_rebuild(exam)));
	return found(VERDICT_FAIL, text,
		     exam_text(exam, "sudo mokutil --import %s   # %s", path,
			       "then reboot, and choose \"Enroll MOK\" on the console"));
}

struct finding check_key(struct exam *exam)
{
	if (!exam->host.module.is_signed)
		return found(VERDICT_UNCHECKED, "no signature", NULL);
	if (!enforcer(&exam->host))
		return found(VERDICT_OK, "this kernel does not need it enrolled", NULL);
	if (exam->loaded)
		return found(VERDICT_OK, "the kernel trusts it", NULL);
	if (key_was_refused(exam))
		return explain_refusal(exam);
	return found(VERDICT_UNCHECKED, "the kernel has not judged it", NULL);
}
