#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs programs that print TAP ("ok", "not ok"), and adds up their results.
# "make -C user check" gives it the unit tests and the command-line tests.

set -u
export CMOCKA_MESSAGE_OUTPUT=TAP

passed=0
failed=0
skipped=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT

for program in "$@"; do
	runner=()
	[[ $program == *.sh ]] && runner=(bash)
	timeout 300 "${runner[@]}" "$program" >"$log" 2>&1 </dev/null
	status=$?
	left=$(grep -Eaci '^(not )?ok .*# skip' "$log")
	good=$(grep -a '^ok' "$log" | grep -avci '# skip')
	bad=$(grep -a '^not ok' "$log" | grep -avci '# skip')
	# A program that dies, or tests nothing, is a failure of its own.
	((bad == 0 && (status != 0 || good + left == 0))) && bad=1
	echo "$(basename "$(dirname "$program")")/${program##*/}: $good good, $bad bad"
	if ((bad)); then
		grep -av '^ok' "$log"
		echo "FAIL $program (exit status $status)"
	fi
	grep -ai '# skip' "$log"
	((passed += good, failed += bad, skipped += left))
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
