# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Helpers for scenarios. A failed command ends the scenario. A failed check does
# not, so that one boot shows every failure.
#
# An emulated CPU can stall at any moment, so never rely on a sleep being long
# enough. Wait for a condition instead, and compare times with the bounds that the
# fixture module measures (tests/kmod/README.md).

set -Eeu -o pipefail

GUEST=/tests/guest
failures=0

trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
trap '((failures == 0)) || exit 1' EXIT

skip()
{
	echo "$*"
	exit 77
}

# fail DESCRIPTION [FILE]: records a failed check, and shows the start of FILE.
fail()
{
	echo "not ok: $1"
	failures=$((failures + 1))
	[[ -z ${2:-} ]] || head -n 12 "$2" | cut -c 1-400 | cat -v | sed 's/^/  | /'
}

has_config()
{
	grep -qx "CONFIG_$1=y" "/boot/config-$(</proc/sys/kernel/osrelease)"
}

# The rig gives the name 5.10 to any kernel whose locks fire no tracepoint.
has_tracepoints()
{
	[[ $KERNEL != 5.10 ]]
}

# Whether the kernel is as old as 4.19. Its number does not tell, as vendors add newer code.
is_like_419()
{
	grep -qw rwsem_down_read_failed /proc/kallsyms
}

# An older kernel has only the capability that CAP_PERFMON was split from.
export PERFMON=perfmon
(($(</proc/sys/kernel/cap_last_cap) >= 38)) || PERFMON=sys_admin

# Loads lockmon and the fixture, and lets any user give the fixture orders.
load()
{
	modprobe -a lockmon lockfix
	chmod 666 /proc/lockfix
	modsyms lockfix "/lib/modules/$(</proc/sys/kernel/osrelease)/extra/lockfix.ko" >symbols
	has_config KALLSYMS_ALL || supply_symbols
}

# at NAME...: the addresses of lockfix_NAME, as a list for -L. This is faster than
# passing names, for which the tool reads /proc/kallsyms: a second under emulation.
at()
{
	local IFS='|'

	awk -v names="^lockfix_($*)$" '$3 ~ names { printf "%s0x%s", n++ ? "," : "", $1 }' symbols
}

# For kernels without data symbols: wraps lockmon so that live captures get the
# fixture's symbols through --kallsyms.
supply_symbols()
{
	grep -m 1 ' sprint_symbol$' /proc/kallsyms >>symbols
	mkdir -p bin
	cat >bin/lockmon <<-END
		#!/bin/bash
		[[ \$1 =~ ^(dump|con|record|start|stalls) && " \$*" != *' -i'* ]] &&
			set -- "\$1" --kallsyms $PWD/symbols "\${@:2}"
		exec /usr/local/bin/lockmon "\$@"
	END
	chmod +x bin/lockmon
	PATH=$PWD/bin:$PATH
}

# fix ORDER: gives the fixture an order. This shell is the task that waits.
fix()
{
	echo "$*" >/proc/lockfix
}

# made JQ: queries the fixture's own record of the waits that it made.
made()
{
	jq -r "$1" /proc/lockfix
}

# dump ARGUMENT...: writes report.json, which "check" reads. Rows are always grouped
# by type too, because a sleeping lock's inner spinlock can have the same name.
dump()
{
	local by=lock,caller arguments=()

	while (($#)) && [[ $1 != -- ]]; do
		if [[ $1 == --by ]]; then
			by=$2
			shift
		else
			arguments+=("$1")
		fi
		shift
	done
	[[ " ${arguments[*]}" == *' --waiting'* ]] || arguments+=(--by "$by,type")
	lockmon dump --format json "${arguments[@]}" "$@" >report.json
}

# capture ARGUMENT...: resets the fixture's counts, then runs "dump".
capture()
{
	fix reset
	dump "$@"
}

# query JQ [JQ_ARGUMENT]...: queries report.json. JQ can use lib.jq, and "made"
# for the fixture's record.
query()
{
	local fixture=/proc/lockfix

	[[ -e $fixture ]] || fixture=/dev/null
	jq -r -L "$GUEST" --slurpfile fixture "$fixture" "${@:2}" \
		"include \"lib\"; def made: \$fixture[0]; $1" report.json
}

# check DESCRIPTION JQ [JQ_ARGUMENT]...: JQ must be true of the report.
check()
{
	if [[ $(query "${@:2}") == true ]]; then
		echo "ok: $1"
		return
	fi
	query '(made // {} | with_entries(select(.value.count? > 0))), (del(.rows, .stalls), (.rows // .stalls)[]? |
		del(.origin, .worst, .avg_ns, .lock_exact, .p99_ns) |
		with_entries(select(.value | IN(0, null, false, []) | not)))' -c >evidence || true
	fail "$1" evidence
}

# holds DESCRIPTION COMMAND...: COMMAND must succeed.
holds()
{
	if "${@:2}" >evidence 2>&1; then
		echo "ok: $1"
	else
		fail "$1: ${*:2}" evidence
	fi
}

# shows DESCRIPTION REGEX FILE: FILE must match REGEX.
shows()
{
	if grep -Eaq -- "$2" "$3"; then
		echo "ok: $1"
	else
		fail "$1: no /$2/" "$3"
	fi
}

# lacks DESCRIPTION REGEX FILE: FILE must not be empty, and must not match REGEX.
lacks()
{
	if [[ -s $3 ]] && ! LC_ALL=C grep -Ea -- "$2" "$3" >evidence; then
		echo "ok: $1"
	else
		fail "$1: empty, or has /$2/" evidence
	fi
}

# refused REGEX COMMAND...: COMMAND must fail without crashing, with REGEX on stderr.
# The message is left in the file "refusal".
refused()
{
	local status=0

	"${@:2}" >/dev/null 2>refusal || status=$?
	if ((status == 0 || status > 127)); then
		fail "${*:2}: status $status" refusal
	else
		shows "refused: ${*:2}" "$1" refusal
	fi
}

# await COMMAND...: repeats COMMAND until it succeeds or the scenario times out.
await()
{
	until "$@"; do
		sleep 0.02
	done
}

# type_of TYPE: the name that lockmon gives one of the fixture's types on this kernel.
type_of()
{
	if has_config PREEMPT_RT; then
		case $1 in
		mutex | spinlock_t)	echo rt-mutex; return ;;
		rwlock:? | rwsem:?)	echo "rwlock-rt:${1#*:}"; return ;;
		esac
	fi
	echo "${1%_t}"
}

# Prints the address of a symbol.
address_of()
{
	awk -v name="$1" '$3 == name { print $1; exit }' symbols /proc/kallsyms
}

# capture_crowd SETTINGS ARGUMENT...: captures a "crowd" order. Its threads and
# kthreadd are pinned to one CPU, because creating each thread would otherwise wake
# another CPU several times, which is slow under emulation.
capture_crowd()
{
	taskset -p 1 2 >/dev/null
	capture -a "${@:2}" -- taskset 1 lockfix crowd "$1"
	taskset -p ffffffff 2 >/dev/null
}

# as_nobody CAPABILITIES COMMAND...: CAPABILITIES is like "+perfmon" or "-all".
as_nobody()
{
	setpriv --reuid nobody --regid nogroup --clear-groups \
		--inh-caps "$1" --ambient-caps "$1" "${@:2}"
}

# in_cgroup DIRECTORY ORDER: a new process in that cgroup gives the order.
in_cgroup()
(
	mkdir -p "$1"
	echo "$BASHPID" >"$1/cgroup.procs"
	fix "${@:2}"
)

# stall NAME ORDER: starts a background task called NAME that holds or waits for a
# lock, and returns once it is asleep. Its pid is in $!.
stalled=0
stall()
{
	lockfix -n "$@" &
	stalled=$((stalled + 1))
	fix await count=$stalled
}

# Lets all stalled tasks finish.
release()
{
	fix release
	wait
	stalled=0
}
