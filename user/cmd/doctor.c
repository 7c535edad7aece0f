// SPDX-License-Identifier: GPL-2.0
#include "doctor/doctor.h"

#include <errno.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "kernel/capture.h"

/*
 * The only way to learn which probes can attach is to start a capture. This one is
 * temporary, so it stops when the link is closed.
 */
static enum link_fault try_capture(struct link *link)
{
	const struct capture_spec spec = { .rows = LOCKMON_MIN_ROWS };
	struct capture capture;
	int error = capture_start(link, NULL, &spec, &capture);

	if (error)
		return error == -EOPNOTSUPP ? LINK_UNSUPPORTED : LINK_FAILED;
	link->hello.types = capture.info.covered;
	return LINK_OK;
}

int cmd_doctor(const struct options *options)
{
	enum link_fault fault;
	struct link link;
	bool healthy;

	fault = link_open(&link, true);
	if (fault == LINK_OK)
		fault = try_capture(&link);
	healthy = doctor_report(stdout, "", fault, &link, options->style.quiet);
	link_close(&link);
	return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
