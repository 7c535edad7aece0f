// SPDX-License-Identifier: GPL-2.0
#include "query/session.h"

#include "doctor/doctor.h"
#include "util/error.h"

int session_open(struct session *session, const struct capture_settings *settings, bool load)
{
	enum link_fault fault = link_open(&session->link, load);
	uint64_t anchor = session->link.hello.anchor;

	session->ksyms = (struct ksyms){};
	if (fault != LINK_OK)
		return doctor_explain("", fault, &session->link);
	if (settings->kallsyms && ksyms_use_kallsyms(&session->ksyms, settings->kallsyms, anchor))
		return -1;
	if (settings->vmlinux && ksyms_use_vmlinux(&session->ksyms, settings->vmlinux, anchor))
		return -1;
	if (session->ksyms.file.count && !session_has(session, LOCKMON_F_ADDRESSES))
		notice("kernel addresses are hidden here, so a symbol file can only name per-CPU locks");
	return 0;
}

void session_close(struct session *session)
{
	link_close(&session->link);
	ksyms_release(&session->ksyms);
}

const char *session_name_lock(struct session *session, enum lockmon_label_kind kind,
			      uint64_t value)
{
	if (kind == LOCKMON_LABEL_PERCPU)
		return ksyms_name_percpu(&session->ksyms, value);
	/* Several symbols can share an address, and the one that the module finds may be wrong. */
	if (session_has(session, LOCKMON_F_DATA_SYMBOLS))
		return ksyms_name_running(&session->ksyms, value);
	return ksyms_name_static(&session->ksyms, value);
}
