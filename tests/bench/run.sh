#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs benchmarks: each of guest/*.sh, on the kernels that it names, and
# offline.sh. docs/performance.md explains the method.

set -euo pipefail
cd "$(dirname "$0")"

ALL=(default quick modes holders spin scale cpus switches kernels mutex klockstat kretprobe startup counts
	blocking blame scan irqs-off growth offline)

script_of()
{
	if [[ $1 == offline ]]; then
		echo offline.sh
	else
		echo "guest/$1.sh"
	fi
}

usage()
{
	local name

	echo 'usage: [KERNELS=NAMES] run.sh [CASE]... [OPTION for tests/vm/run.sh]...'
	for name in "${ALL[@]}"; do
		printf '  %-10s %s\n' "$name" \
			"$(sed -n '/^#$/{n;s/^# //p;q}' "$(script_of "$name")")"
	done
}

if [[ ${1:-} == --help ]]; then
	usage
	exit
fi
cases=()
while [[ ${1:--} != -* ]]; do
	[[ -f $(script_of "$1") ]] || { echo "run.sh: no case '$1'; see --help" >&2; exit 2; }
	cases+=("$1")
	shift
done

if [[ -n ${KERNEL_TREE:-} ]]; then
	KERNELS=tree
	# The other cases need BPF, BTF or the contention tracepoints.
	ALL=(kernels scan)
fi
status=0
((${#cases[@]})) || cases=("${ALL[@]}")
declare -A scripts
for name in "${cases[@]}"; do
	script=./$(script_of "$name")
	if [[ $name == offline ]]; then
		make -s -C ../../user && "$script" || status=1
	else
		for kernel in ${KERNELS:-$(sed -n 's/^# vm-kernels://p' "$script")}; do
			scripts[$kernel]+=" $script"
		done
	fi
done
for kernel in "${!scripts[@]}"; do
	without='fixtures progs'
	# shellcheck disable=SC2086 # one word for each script
	! grep -q '^# vm-needs: fixtures' ${scripts[$kernel]} || without=progs
	# shellcheck disable=SC2086 # one word for each script
	../vm/run.sh "$kernel" --quiet --timeout 400 --needs bench \
		--without "$without" "$@" ${scripts[$kernel]} || status=1
done
exit $status
