#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times the tool on snapshots of 10,000 and 100,000 rows, and on merges of 100
# and 1,000 snapshots, and on a week of history. It needs no guest. Times are
# processor time, the best of three runs.
# Usage: offline.sh [LOCKMON]

set -e
[[ -z ${1:-} ]] || LOCKMON=$(realpath "$1")
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"

# measure ARGUMENT...: prints seconds and peak MiB.
measure()
{
	local run TIMEFORMAT='%3U %3S'

	for run in 1 2 3; do
		{ time command time -f %M -o "memory$run" "$LOCKMON" "$@" &>/dev/null; } 2>&1 ||
			{ echo "lockmon $1 failed" >&2; exit 1; }
	done >seconds
	awk -v kib="$(<memory1)" '
		NR == 1 || $1 + $2 < best { best = $1 + $2 }
		END { print best, kib / 1024 }' seconds
}

# line NAME SMALL LARGE: each is what measure printed.
line()
{
	awk -v name="$1" '{
		printf "| %s | %.3f s | %.3f s | %.1f | %.0f MiB |\n", name, $1, $3, $3 / $1, $4
	}' <<<"$2 $3"
}

# task NAME ARGUMENT...: FILE in an argument stands for the snapshot.
task()
{
	local arguments=("${@:2}") small large

	small=$(measure "${arguments[@]//FILE/small}")
	large=$(measure "${arguments[@]//FILE/large}")
	line "$1" "$small" "$large"
}

# merge FILES
merge()
{
	local file inputs=()

	for ((file = 0; file < $1; file++)); do
		inputs+=(-i "host$((file % 10))")
	done
	measure dump "${inputs[@]}" --by lock,stack,task
}

generate 10000 >small
generate 100000 >large
generate 10000 shift=1 kernel=next >small-after
generate 100000 shift=1 kernel=next >large-after

echo '| Task | 10,000 rows | 100,000 rows | Ratio | Peak memory |'
echo '|---|---|---|---|---|'
task 'load, default view' dump -i FILE
task 'group by every dimension' dump -i FILE -E 1 \
	--by lock,address,type,stack,task,process,cgroup,cpu,holder
task 'filter' dump -i FILE -S function_1 -G /system.slice --min-wait 10us
for format in table json csv folded pprof flamegraph; do
	task "$format, by lock and stack" dump -i FILE --by lock,stack --format $format
done
task 'prometheus, by cgroup' dump -i FILE --by lock,type,cgroup --format prometheus
task 'contention -v' contention -i FILE -v
task 'record' record -i FILE -o-
task 'diff' diff FILE FILE-after
task 'diff, by lock and stack' diff FILE FILE-after --by lock,stack

for host in {0..9}; do
	generate 500 "host=host$host" "kernel=6.$host" "shift=$host" >"host$host"
done
echo
echo '| Task | 100 files | 1,000 files | Ratio | Peak memory |'
echo '|---|---|---|---|---|'
few=$(merge 100)
many=$(merge 1000)
line 'merge, 500 rows and 2,000 frames a file' "$few" "$many"

# tier NAME MINUTES ROWS MIB: fills that much of the history with a tier's files, newest first.
WEEK=$((7 * 24 * 60))
tier()
{
	local last name count

	generate "$3" plain=1 | gzip >"$1"
	count=$((($4 << 20) / $(stat -c %s "$1")))
	((count * $2 <= WEEK)) || count=$((WEEK / $2))
	for ((last = WEEK; last > WEEK - count * $2; last -= $2)); do
		printf -v name '%s-%09d-%09d-%d-%d-%016x.json.gz' "$1" $((last - $2 + 1)) $last \
			$(((last - $2) * 60000)) $((last * 60000)) 1
		ln "$1" "history/$name"
	done
	echo "| $1 | $3 | $(($(stat -c %s "$1") >> 10)) KiB | $((count * $2 / 60)) h |"
}

# period NAME FIRST LAST COMMAND...: the period is in minutes.
period()
{
	measure "${@:4}" --history-dir history --since "@$(($2 * 60))" --until "@$(($3 * 60))" |
		awk -v name="$1" '{ printf "| %s | %.2f s | %.0f MiB |\n", name, $1, $2 }'
}

mkdir history
printf '\n| Files | Rows in each | Size of each | 256 MiB keeps, of a week |\n|---|---|---|---|\n'
tier 1m 1 1500 128
tier 10m 10 2500 64
tier 1h 60 3500 64
printf '\n| Period | Time | Peak memory |\n|---|---|---|\n'
period 'an hour that fits no sum' $((WEEK - 125)) $((WEEK - 65)) dump --by lock,stack
period 'the week' 0 $((WEEK - 5)) dump --by lock,stack
