#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh test|test-all|soak: runs every suite of that job, even after one has
# failed, and adds up their closing lines.

set -uo pipefail
cd "$(dirname "$0")/.." || exit

# Under tests/, the suites that need a long boot of their own.
SLOW_SUITES=(fleet secureboot)

passed=0
failed=0
skipped=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# suite COMMAND...: a suite that dies, or runs no test, counts as one failure.
suite()
{
	local closing='^\([0-9]*\) passed, \([0-9]*\) failed, \([0-9]*\) skipped$'
	local started=$SECONDS status good bad left

	echo "== $*"
	"$@" 2>&1 | tee "$log" | sed -u "s/$closing/(\1 good, \2 bad, \3 left out)/"
	status=${PIPESTATUS[0]}
	read -r good bad left < <(sed -n "s/$closing/\1 \2 \3/p" "$log" | tail -n 1)
	if ((bad == 0 && (status != 0 || good + left == 0))); then
		echo "FAIL $*: exit status $status after ${good:-0} tests"
		bad=1
	fi
	((passed += good, failed += bad, skipped += left))
	echo "== $((SECONDS - started)) s"
}

# kernels NAME...: prints those, unless the user has a kernel to test in their place.
kernels()
{
	if [[ -n ${KERNEL_TREE:-} ]]; then
		echo tree
	else
		echo "$@"
	fi
}

fuzz()
{
	make -s "-j$(nproc)" -C user fuzz && echo '1 passed, 0 failed, 0 skipped'
}

host_suites()
{
	local script name

	suite make -s "-j$(nproc)" -C user check
	for script in tests/*/run.sh; do
		name=$(basename "$(dirname "$script")")
		[[ " vm bench fuzz ${SLOW_SUITES[*]} " == *" $name "* ]] || suite "$script"
	done
}

case ${1:-} in
test)
	host_suites
	for kernel in $(kernels 5.10 newest); do
		suite tests/vm/run.sh "$kernel"
	done
	# To save time, a kernel in between runs only what those two have not.
	[[ -n ${KERNEL_TREE:-} ]] ||
		suite tests/vm/run.sh 6.12 --unless '5.10 newest' types tests/guest ;;
test-all)
	host_suites
	suite fuzz
	for kernel in $(kernels 5.10 6.1 6.12 newest rt arm64 debug clang fp); do
		suite tests/vm/run.sh "$kernel" --all
	done
	for name in "${SLOW_SUITES[@]}"; do
		suite "tests/$name/run.sh"
	done ;;
soak)
	for kernel in ${SOAK_KERNELS:-$(kernels debug 5.10 newest)}; do
		suite tests/vm/run.sh "$kernel" --all --verbose tests/guest/soak
	done ;;
*)
	echo "usage: run.sh test|test-all|soak" >&2
	exit 2 ;;
esac

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
