# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the benchmarks share. A profiler is given as the words that go before
# "-- COMMAND"; "env" is therefore no profiler at all.

set -euo pipefail
shopt -s inherit_errexit

# The load of the instruction counts, and a wrapper for it.
load=(mix 2000 mmap dir fpos write pipe socket epoll proc fork)
around=()

# perf finds tracepoints there.
mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
modprobe -a lockmon relay

# under PROFILER COMMAND...: leaves what the profiler printed in ./report.
under()
{
	local profiler=$1
	shift

	$profiler -- "$@" &>report || { cat report >&2; return 1; }
}

# named [OPTION]... -- COMMAND...: a named capture as a profiler.
named()
{
	local options=()

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	lockmon start "${options[@]}" && env "$@" && lockmon dump && lockmon stop
}

# meter PROFILER: prints the meter's reading after the load.
meter()
{
	# Workers may still be cleaning up after the last profiler.
	sleep 1
	under "$1" "${around[@]}" bash -ec \
		'echo 1 >/proc/meter; "$@"; echo 0 >/proc/meter' - "${load[@]}"
	cat /proc/meter
}

# Starts a table of instructions per wait, with a run that has no profiler.
heading()
{
	modprobe meter
	meter env >baseline
	printf '\n%s, on %s\n' "$1" "$(uname -r)"
	printf '%-44s %7s %7s %6s %6s %7s %7s %7s %8s\n' \
		'instructions per wait' waits begin end other probes workers reader switches
}

# cost PROFILER [LABEL]: prints a row, and sets "probes", "held" and "all".
cost()
{
	local waits begin other workers reader switches

	meter "$1" >reading
	read -r waits begin held other workers reader switches < <(awk '
		NR == FNR { idle[$1] = $2 ? $3 / $2 : $3; next }
		$1 == "contention_begin" { begin = $3 - $2 * idle[$1]; next }
		$1 == "contention_end" { end = $3 - $2 * idle[$1]; waits = $2; next }
		$1 == "=workers" { workers = $3 > idle[$1] ? $3 - idle[$1] : 0 }
		$1 == "sched_switch" { switches = $2 }
		$1 == "=readers" { reader = $3 }
		$1 !~ /^=/ { other += $3 - $2 * idle["contention_end"] }
		END {
			if (waits >= 200)
				printf "%d %.0f %.0f %.0f %.0f %.0f %.1f\n", waits, begin / waits,
					end / waits, other / waits, workers / waits, reader / waits,
					switches / waits
		}' baseline reading) || { echo "too few waits under $1" >&2; return 1; }
	probes=$((begin + held + other))
	all=$((probes + workers + reader))
	printf '%-44s %7d %7d %6d %6d %7d %7d %7d %8s\n' "${2:-$1}" \
		"$waits" "$begin" "$held" "$other" "$probes" "$workers" "$reader" "$switches"
}

# turn PROFILER S|D|M: the instructions in one sleep and wake-up, whoever runs them.
turn()
{
	under "$1" bash -c "sleeper $2 >turn"
	cat turn
}

ratio()
{
	awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2fx", a / b }'
}

# versus PERF LOCKMON...: a row for each, and how many times fewer lockmon runs.
versus()
{
	local perf_probes perf_held perf_all profiler

	cost "$1"
	perf_probes=$probes perf_held=$held perf_all=$all
	for profiler in "${@:2}"; do
		cost "$profiler"
		echo "    $(ratio "$perf_probes" "$probes") fewer in probes," \
			"$(ratio "$perf_held" "$held") with the lock held," \
			"$(ratio "$perf_all" "$all") with workers and reader"
	done
}

median()
{
	sort -n | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# throughput THREADS LOAD PROFILER...
# The share of a load's steps that each profiler costs. Profilers take turns
# with unprofiled runs, so that a change in the host's speed hits all alike.
throughput()
{
	local threads=$1 name=$2 round index profilers=(env "${@:3}") idle

	rm -f rates.*
	for ((round = 0; round < ${ROUNDS:-5}; round++)); do
		for index in "${!profilers[@]}"; do
			under "${profilers[index]}" bash -c "rate 700 $threads $name >>rates.$index"
		done
	done
	idle=$(median <rates.0)
	printf '\n%s threads in "%s", %s CPUs, on %s\n' "$threads" "$name" "$(nproc)" "$(uname -r)"
	printf '%-52s %9s %7s  %s\n' profiler steps/s lost 'slowest and fastest round'
	for index in "${!profilers[@]}"; do
		sort -n "rates.$index" | awk -v label="${profilers[index]/#env/none}" -v idle="$idle" \
			-v rate="$(median <"rates.$index")" '
			NR == 1 { least = $1 }
			END { printf "%-52s %9d %6.1f%%  %d %d\n", label, rate,
				100 * (1 - rate / idle), least, $1 }'
	done
}

# offcputime_with OPTION... -- COMMAND...: bcc's offcputime as a profiler. It takes no command,
# and prints its first line once it is attached.
offcputime_with()
{
	local options=() output pid

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	exec {output}< <(exec stdbuf -oL offcputime-libbpf --stack-storage-size 16384 "${options[@]}")
	pid=$!
	read -r -u "$output" && "${@:2}" && kill -INT "$pid" && cat <&"$output" && wait "$pid"
}

# The same for tasks whose state is exactly TASK_UNINTERRUPTIBLE.
offcputime()
{
	offcputime_with --state 2 "$@"
}
