// SPDX-License-Identifier: GPL-2.0
/* What the user is told when the module refuses a request, with a stand-in for the link. */
#include <errno.h>
#include <string.h>

#include <linux/genetlink.h>

#include "unit.h"

#include "kernel/capture.h"
#include "util/error.h"

struct nlmsghdr *link_begin(struct link *link, char *buffer, enum lockmon_cmd command)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	return request;
}

/* The module gives this error both for a missing capture and for a process that has gone. */
int link_exchange(struct link *link, const struct nlmsghdr *request, link_reader reader,
		  void *context)
{
	return -ENOENT;
}

static void start_gives_the_modules_reason(void **state)
{
	struct link link = { .message = "no such process" };
	struct capture started;

	assert_int_equal(capture_start(&link, "default", &(struct capture_spec){}, &started),
			 -ENOENT);
	assert_string_equal(error_message(), "no such process");
}

static void stop_names_the_missing_capture(void **state)
{
	struct link link = { .message = "no such capture" };

	assert_int_equal(capture_stop(&link, "nightly"), -ENOENT);
	assert_non_null(strstr(error_message(), "no capture named 'nightly'"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(start_gives_the_modules_reason),
		cmocka_unit_test(stop_names_the_missing_capture),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
