#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unwinding and naming, on this host and with no module: subject samples itself,
# and replay prints the stacks. SANITIZE adds compiler flags to replay.

set -u
export LC_ALL=C
TOP=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0 failed=0 skipped=0

line_of()
{
	grep -n "line of $1" "$TOP/tests/user-stacks/subject.c" | cut -d: -f1
}

# Patterns for whole stacks. The C library's frames have names only with its debug files.
ANY='[^;]+'
TOP_FRAMES="($ANY;)?sample@$ANY;folded@subject.c:$(line_of folded)\(inlined\)"
NAMED="$TOP_FRAMES;middle@subject.c:$(line_of middle)"
FROM_MAIN="main@$ANY;$ANY;__libc_start_main[^;]*;_start"
FROM_THREAD="(start_thread|libc)$ANY;(_*clone|thread_start|libc)$ANY"
PLAIN="$NAMED;$FROM_MAIN"
SYMBOLS_ONLY="sample;middle;main;$ANY;$ANY;_start"
BARE="(prog\+0x[0-9a-f]+;){3}$ANY;$ANY;prog\+0x[0-9a-f]+"
CUT='\[incomplete\]'
UNREACHED="prog\+0x[0-9a-f]+;$CUT"

# expect PATTERN... -- REPLAY_ARGUMENT...: one pattern for each sample.
expect()
{
	local patterns=() stacks i

	while [[ $1 != -- ]]; do
		patterns+=("$1")
		shift
	done
	shift
	timeout 60 "${WRAPPER:-env}" "$work/replay" "$@" >stacks || return
	mapfile -t stacks <stacks
	cat stacks
	((${#stacks[@]} == ${#patterns[@]})) || return
	for i in "${!stacks[@]}"; do
		[[ ${stacks[i]} =~ ^(${patterns[i]})$ ]] ||
			{ printf "got %s\nnot %s\n" "${stacks[i]}" "${patterns[i]}"; return 1; }
	done
}

needs_events()
{
	! "$work/replay" ../subject-ld-pie plain 2>&1 | grep 'no events' || exit 77
}

needs_namespaces()
{
	needs_events
	unshare -m true || exit 77
}

# split_debug SUBJECT DEBUG_FILE: makes ./prog, stripped, and its debug file.
split_debug()
{
	mkdir -p "$(dirname "$2")"
	objcopy --only-keep-debug "../subject-$1" "$2"
	strip -o prog "../subject-$1"
}

by_build_id()
{
	readelf -n "$1" | sed -n 's|.*Build ID: \(..\)\(.*\)|usr/lib/debug/.build-id/\1/\2.debug|p'
}

plugin_stack()
{
	echo "$NAMED;in_$1@$ANY;enter@$ANY;through_plugin@$ANY;$FROM_MAIN"
}

# shellcheck source=tests/user-stacks/cases.sh
. "$TOP/tests/user-stacks/cases.sh"

make -s "-j$(nproc)" -C "$work" -f "$TOP/tests/user-stacks/subjects.mk" "TOP=$TOP" || exit
(($#)) || mapfile -t names < <(compgen -A function case_)
for name in "${names[@]}" "${@/#/case_}"; do
	mkdir "$work/$name"
	(cd "$work/$name" || exit; set -e; "$name") &>"$work/log"
	case $? in
	0)	echo "ok ${name#case_}"
		passed=$((passed + 1)) ;;
	77)	echo "skip ${name#case_}: $(tail -n 1 "$work/log")"
		skipped=$((skipped + 1)) ;;
	*)	echo "FAIL ${name#case_}"
		tail -n 20 "$work/log"
		failed=$((failed + 1)) ;;
	esac
done
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
