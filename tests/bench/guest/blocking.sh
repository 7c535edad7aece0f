# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2317 # functions are called by name
#
# How much of the uninterruptible time lockmon accounts for, beside bcc's offcputime.
#
# vm-kernels: 6.12
# vm-packages: libbpf-tools e2fsprogs xfsprogs sqlite3 tcc
# vm-modules: loop ext4 xfs
# vm-memory: 3072

. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/lib-loads.sh"

# offcputime cannot select killable sleeps by their state. So a second copy watches every sleep,
# and the killable ones are picked out by the functions that they are in.
KILLABLE='io_schedule|_killable|wait_for_completion_state'

exact_state()
{
	offcputime -- "$@" >exact
}

# microseconds FILE WANTED: the time in the stacks that match $KILLABLE, or with 0 that do not.
# A task that is preempted in one of those functions is not asleep.
microseconds()
{
	awk -v killable="$KILLABLE" -v wanted="$2" '
		$0 ~ killable { matches = 1 }
		/cond_resched|preempt_schedule/ { preempted = 1 }
		/^ +[0-9]+$/ { if (matches == wanted && !preempted) sum += $1; matches = preempted = 0 }
		END { print sum + 0 }' "$1"
}

compare()
{
	local name=$1

	lockmon start --by stack,task
	# shellcheck disable=SC2086 # a function and its argument
	offcputime_with -- exact_state four $name >every 2>errors || { cat errors; exit 1; }
	lockmon dump -Y all --by type,caller,task --format json >seen
	lockmon stop
	jq -r --arg name "$name" --argjson us $(($(microseconds exact 0) + $(microseconds every 1))) '
		def asleep: map(.total_ns - .sampled_ns - (.spin_ns // 0)) | add // 0;
		def percent($whole): . * 1000 / $whole | round / 10;
		[.rows[] | select(.type | test("^(spinlock|rwlock:)") | not) |
		 select(.task | test("^(offcputime|lockmon)") | not)] | asleep as $all |
		map(select(.type == "blocked:misc")) as $misc |
		([$name, $us / 1000, ($all | percent($us * 1000)), ($misc | asleep | percent($all)),
		  (group_by(.type) | max_by(asleep)[0].type)] | @tsv)' seen |
		awk -F '\t' '{ printf "%-18s %9d ms %9.1f%% %5.1f%%  %s\n", $1, $2, $3, $4, $5 }'
}

printf '\nUninterruptible time, on %s\n%-18s %12s %10s %6s  %s\n' "$(uname -r)" load offcputime \
	lockmon misc 'largest type'
each_load compare
