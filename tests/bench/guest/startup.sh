# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Time and memory from start to report, and what an idle module holds.
#
# vm-kernels: newest
# vm-needs: perf

. "$(dirname "$0")/lib.sh"

# start_to_report PROFILER: prints a row, and sets "micros" and "kib".
start_to_report()
{
	local round started

	: >samples
	for ((round = 0; round < 3; round++)); do
		started=${EPOCHREALTIME/./}
		under "busybox time -o peak -f %M $1" true
		echo "$((${EPOCHREALTIME/./} - started)) $(<peak)" >>samples
	done
	micros=$(cut -d' ' -f1 samples | median)
	kib=$(cut -d' ' -f2 samples | median)
	printf '%-32s %6d ms %7d KiB\n' "$1 -- true" $((micros / 1000)) "$kib"
}

printf '\nStart to report, on %s\n' "$(uname -r)"
start_to_report 'perf lock contention -ab'
perf_micros=$micros perf_kib=$kib
start_to_report 'lockmon dump -a'
echo "    $(ratio "$perf_micros" "$micros") faster, in $(ratio "$kib" "$perf_kib") the memory"

# footprint LABEL
footprint()
{
	modprobe meter
	echo 1 >/proc/meter
	echo 0 >/proc/meter
	printf '%-20s %d tracepoints in use, %d KiB of vmalloc space\n' "$1" \
		"$(awk '$1 == "=in_use" { print $2 }' /proc/meter)" \
		"$(awk '/\[lockmon\]/ { sum += $2 } END { print sum / 1024 }' /proc/vmallocinfo)"
}

echo
lockmon start >/dev/null
footprint 'With a capture:'
lockmon stop >/dev/null
footprint 'With none:'
