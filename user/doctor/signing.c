// SPDX-License-Identifier: GPL-2.0
#include "doctor/signing.h"

#include <string.h>

#include <linux/capability.h>

#include "doctor/build.h"

#define EFI_VARIABLES	"/sys/firmware/efi/efivars/"
#define SECURE_BOOT	EFI_VARIABLES "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define KEYS_PENDING	EFI_VARIABLES "MokNew-605dab50-e046-4300-abb6-3dd810dd8b23"
#define KEYS_ENROLLED	"/sys/firmware/efi/mok-variables/MokListRT"
#define UBUNTU_KEY	"/var/lib/shim-signed/mok/MOK.der"
#define DKMS_KEY	"/var/lib/dkms/mok.pub"
/* An EFI variable's file starts with four bytes of attributes. */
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

	/* Vendors' older kernels have one level, which Secure Boot turns on. */
	if (!*levels && has_secure_boot(host) && host_config(host, "LOCK_DOWN_IN_EFI_SECURE_BOOT") &&
	    !host_config(host, "SECURITY_LOCKDOWN_LSM"))
		return "confidentiality";
	/* Containers have no securityfs, so fall back on the kernel's command line. */
	if (!*levels)
		levels = host_line(host, "/proc/cmdline");
	if (strstr(levels, "[confidentiality]") || strstr(levels, "lockdown=confidentiality"))
		return "confidentiality";
	if (strstr(levels, "[integrity]") || strstr(levels, "lockdown=integrity"))
		return "integrity";
	return NULL;
}

/* Returns the name of the feature that requires signed modules, or NULL if none does. */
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
 * Kernels differ in which keyrings they trust, so only a failed load proves that a
 * key is untrusted. The error varies too. Lockdown gives EPERM, but so do a missing
 * CAP_SYS_MODULE and kernel.modules_disabled, so rule those out first.
 */
static bool key_was_refused(struct doctor *doc)
{
	struct host *host = &doc->host;
	const char *message = doc->link->message;

	if (doc->fault != LINK_LOAD_FAILED || !host->module.is_signed || !enforcer(host))
		return false;
	if (strstr(message, "Operation not permitted"))
		return lockdown_level(host) && host_capable(host, CAP_SYS_MODULE) &&
		       !loading_is_off(host);
	return strstr(message, "Key was rejected") || strstr(message, "Required key not available");
}

static const char *fix_enforcement(struct doctor *doc)
{
	return doc_printf(doc, "sudoedit /etc/default/grub   # remove %s=, %s",
			  enforcer(&doc->host),
			  "update GRUB and reboot; or sign with a key built into the kernel");
}

struct finding check_lockdown(struct doctor *doc)
{
	struct host *host = &doc->host;
	const char *level = lockdown_level(host), *name = enforcer(host);
	bool is_unsigned = *host->module.path && !host->module.is_signed;

	if (!doc->loaded && loading_is_off(host))
		return found(CHECK_FAIL,
			     "kernel.modules_disabled is set, so no module can be loaded until a reboot",
			     "echo lockmon | sudo tee /etc/modules-load.d/lockmon.conf   # then reboot");
	if (!name)
		return found(CHECK_OK, "none", NULL);
	if (!doc->loaded && !has_secure_boot(host) && (is_unsigned || key_was_refused(doc)))
		return found(CHECK_FAIL,
			     doc_printf(doc, "%s refuses the module, and %s", name,
					"without Secure Boot no key can be enrolled for it"),
			     fix_enforcement(doc));
	if (!level)
		return found(CHECK_OK, doc_printf(doc, "%s: modules must be signed", name), NULL);
	return found(CHECK_OK,
		     doc_printf(doc, "%s: modules must be signed, and -J is refused%s", level,
				strcmp(level, "integrity") ?
				"; reports show ids, not addresses" : ""),
		     NULL);
}

/* DKMS reads these files in this order, so the last to set @key wins. */
static const char *dkms_setting(struct host *host, const char *key)
{
	return host_setting(host, "/etc/dkms/{framework.conf,framework.conf.d/*.conf}", key);
}

/* Whether this release of DKMS knows a setting. */
static bool dkms_knows(struct host *host, const char *name)
{
	return strstr(host_read(host, "/usr/sbin/dkms", NULL), name);
}

static bool has_sign_tool(struct host *host)
{
	return dkms_knows(host, "sign_tool") && *dkms_setting(host, "sign_tool=");
}

/* DKMS 2 signs only with a tool that it is given, or on Ubuntu. */
static bool dkms_signs(struct doctor *doc)
{
	struct host *host = &doc->host;

	return *doc->dkms_version && (dkms_knows(host, "mok_certificate") || has_sign_tool(host) ||
				      host_exists(host, UBUNTU_KEY));
}

/* A signature goes inside the compression, so a compressed module is unpacked first. */
static const char *fix_by_signing(struct doctor *doc)
{
	const char *path = doc->host.module.path, *suffix = strrchr(path, '.') ?: "";
	const char *unpack = !strcmp(suffix, ".xz") ? "xz -d" : !strcmp(suffix, ".gz") ? "gzip -d" :
			     !strcmp(suffix, ".zst") ? "zstd -d --rm" : NULL;

	return doc_printf(doc, "%ssudo /lib/modules/%s/build/scripts/sign-file sha256 KEY CERTIFICATE %.*s%s",
			  unpack ? doc_printf(doc, "sudo %s %s && sudo depmod && ", unpack, path) : "",
			  doc->host.release, (int)(strlen(path) - (unpack ? strlen(suffix) : 0)), path,
			  *doc->dkms_version && dkms_knows(&doc->host, "sign_tool") ?
			  "   # DKMS 2 signs later builds only if /etc/dkms/framework.conf sets sign_tool" : "");
}

static const char *fix_signature(struct doctor *doc)
{
	return dkms_signs(doc) ? fix_rebuild(doc) : fix_by_signing(doc);
}

struct finding check_signature(struct doctor *doc)
{
	const struct module_file *module = &doc->host.module;
	const char *name = enforcer(&doc->host);

	if (!*module->path)
		return found(CHECK_SKIPPED, "no module file", NULL);
	if (module->is_signed)
		return found(CHECK_OK, doc_printf(doc, "signed by \"%s\"", module->signer), NULL);
	if (!name)
		return found(CHECK_OK, "unsigned, which this kernel allows", NULL);
	return found(fail_unless_loaded(doc),
		     doc_printf(doc, "the module is unsigned, and %s requires signed modules",
				name),
		     fix_signature(doc));
}

/* Returns the certificate of the key that DKMS made on this host, or NULL if it signs with another. */
static const char *host_certificate(struct doctor *doc)
{
	struct host *host = &doc->host;

	if (!*doc->dkms_version || *dkms_setting(host, "mok_certificate=") || has_sign_tool(host))
		return NULL;
	if (host_exists(host, UBUNTU_KEY))
		return UBUNTU_KEY;
	return host_exists(host, DKMS_KEY) ? DKMS_KEY : NULL;
}

/* Returns the certificate that the module should be signed with, or a placeholder. */
static const char *certificate_path(struct doctor *doc)
{
	const char *chosen = dkms_setting(&doc->host, "mok_certificate=");

	return host_certificate(doc) ?: *doc->dkms_version && *chosen ? chosen : "CERTIFICATE";
}

/* Whoever is root on a host can sign any module with a key that is kept there. */
static const char *fix_enrolment(struct doctor *doc)
{
	const char *enrol = doc_printf(doc, "sudo mokutil --import %s   # %s", certificate_path(doc),
				       "then reboot, and choose \"Enroll MOK\" on the console");

	if (!host_certificate(doc))
		return enrol;
	return doc_printf(doc, "sudoedit /etc/dkms/framework.conf   # set %s for your fleet's key, %s: %s",
			  dkms_knows(&doc->host, "mok_certificate") ?
			  "mok_signing_key and mok_certificate" : "sign_tool",
			  "as in secure-boot.md. Or enrol DKMS's own, whose private key stays on this host",
			  enrol);
}

static bool is_enrolled(struct host *host, const char *path)
{
	size_t size, list_size;
	const char *certificate = host_read(host, path, &size);
	const char *list = host_read(host, KEYS_ENROLLED, &list_size);

	return size && memmem(list, list_size, certificate, size);
}

static struct finding explain_refusal(struct doctor *doc)
{
	struct host *host = &doc->host;
	const char *path = certificate_path(doc);
	const char *text = doc_printf(doc, "the module's key, \"%s\", is not enrolled",
				      host->module.signer);

	if (!has_secure_boot(host))
		return found(CHECK_FAIL, text, fix_enforcement(doc));
	if (host_exists(host, KEYS_PENDING))
		return found(CHECK_FAIL,
			     doc_printf(doc, "%s, but a key is waiting to be enrolled", text),
			     "sudo reboot   # and choose \"Enroll MOK\" on the console");
	if (is_enrolled(host, path))
		return found(CHECK_FAIL,
			     doc_printf(doc, "%s is enrolled, but the module is signed %s", path,
					"with another key, or this kernel does not trust enrolled keys"),
			     doc_printf(doc, "%s   # if that is not enough: mokutil --trust-mok",
					fix_signature(doc)));
	return found(CHECK_FAIL, text, fix_enrolment(doc));
}

struct finding check_key(struct doctor *doc)
{
	if (!doc->host.module.is_signed)
		return found(CHECK_SKIPPED, "no signature", NULL);
	if (!enforcer(&doc->host))
		return found(CHECK_OK, "this kernel does not require an enrolled key", NULL);
	if (doc->loaded)
		return found(CHECK_OK, "the kernel trusts the module's key", NULL);
	if (key_was_refused(doc))
		return explain_refusal(doc);
	return found(CHECK_SKIPPED, "unknown until the kernel checks the signature", NULL);
}
