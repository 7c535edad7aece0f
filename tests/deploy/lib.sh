# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running cases, here and in tests/fleet. A case is a function, which fails at
# its first failing command.

# shellcheck source=tests/vm/builds.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/builds.sh"

# run_cases CASE...: each has an empty directory in $scratch, and exits with 77 to be skipped.
run_cases()
{
	local name started status passed=0 failed=0 skipped=0

	for name; do
		scratch=$(mktemp -d "$CACHE/case.XXXXXX")
		started=$SECONDS
		set +e
		(
			set -eE
			trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: ${BASH_COMMAND:0:100}"' ERR
			"$name"
		) </dev/null &>"$BUILDS/$name.log"
		status=$?
		set -e
		if ((status == 0)); then
			echo "PASS $name ($((SECONDS - started)) s)"
			passed=$((passed + 1))
		elif ((status == 77)); then
			echo "SKIP $name: $(tail -n 1 "$BUILDS/$name.log")"
			skipped=$((skipped + 1))
		else
			tail -n 40 "$BUILDS/$name.log" | sed 's/^/    /'
			echo "FAIL $name ($((SECONDS - started)) s): see $BUILDS/$name.log"
			failed=$((failed + 1))
		fi
		rm -rf "$scratch"
	done
	echo "$passed passed, $failed failed, $skipped skipped"
	((failed == 0))
}

# not COMMAND...: unlike "!", this ends the case.
not()
{
	if "$@"; then
		die "should have failed: $*"
	fi
}
