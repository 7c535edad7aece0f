#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh [CASE]...: the quick checks of what a fleet relies on. tests/fleet has
# the slow ones.

# shellcheck source=tests/deploy/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/deploy/builds.sh
. "$TOP/tests/deploy/builds.sh"
# shellcheck source=tests/deploy/prometheus.sh
. "$TOP/tests/deploy/prometheus.sh"
# shellcheck source=tests/deploy/units.sh
. "$TOP/tests/deploy/units.sh"

(($#)) || set -- no_version_comparisons broken_toolchain_fails_the_build \
	all_optional_code_builds_somewhere kbuild_passes_the_right_flags no_copy_can_warn \
	no_call_through_a_looked_up_address rules_pass_their_tests prometheus_finds_the_lock \
	settings_may_have_comments units_do_without_cap_perfmon
run_cases "$@"
