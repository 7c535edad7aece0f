// SPDX-License-Identifier: GPL-2.0
#include "doctor/doctor.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "cmd/commands.h"
#include "kernel/capture.h"
#include "util/clock.h"

#define TEST_DEADLINE_NS	(10 * NSEC_PER_SEC)
#define POLL_NS			(20 * NSEC_PER_MSEC)

/*
 * The only way to learn which probes work is to start a capture, and let the module test them.
 * This one is temporary, so it stops when the link is closed.
 */
static enum link_fault try_capture(struct link *link, struct capture *capture)
{
	const struct capture_spec spec = { .rows = LOCKMON_MIN_ROWS, .retest = true };
	uint64_t deadline = monotonic_now() + TEST_DEADLINE_NS;
	int error = capture_start(link, NULL, &spec, capture);

	while (!error && capture->info.testing && monotonic_now() < deadline) {
		nanosleep(&(struct timespec){ .tv_nsec = POLL_NS }, NULL);
		error = capture_read(link, NULL, 0, &(struct read_callbacks){}, capture);
	}
	if (error)
		return error == -EOPNOTSUPP ? LINK_UNSUPPORTED : LINK_FAILED;
	return LINK_OK;
}

int cmd_doctor(const struct options *options)
{
	struct capture_list running = {};
	struct capture capture = {};
	enum link_fault fault;
	struct link link;
	bool healthy;

	fault = link_open(&link, true);
	if (fault == LINK_OK)
		fault = capture_list(&link, &running) ? LINK_FAILED : try_capture(&link, &capture);
	healthy = doctor_report(stdout, "", fault, &link, &capture.info, &running, options->style.quiet);
	link_close(&link);
	return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
