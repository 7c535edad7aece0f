// SPDX-License-Identifier: GPL-2.0
#include "doctor/doctor.h"

#include <stdlib.h>

#include "cmd/commands.h"
#include "model/error.h"

int cmd_doctor(struct options *options)
{
	enum link_fault fault;
	struct link link;
	bool healthy;

	if (options->operand_count)
		return fail("doctor takes no operand, but got '%s'", options->operands[0]);
	fault = link_open(&link, true);
	healthy = doctor_report(stdout, "", fault, &link, options->style.quiet);
	link_close(&link);
	return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
