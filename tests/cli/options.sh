#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Help, bad command lines, and that the manual and completion know every flag.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

TOP=$CLI/../..

check "--version" prints "lockmon $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")" \
	lockmon --version
check "no command" refuses '^Usage'
check "an unknown command" refuses "unknown command 'sta'" sta

while read -r message words; do
	# shellcheck disable=SC2086 # several words
	check "$words" refuses "$message" $words
done <<'END'
unknown.*--nonesuch		dump --nonesuch
unknown.*-t			dump -qt
--by.needs.a.value		dump --by
takes.no.value			dump --waiting=yes
dimension.'locks'		dump --by caller,locks
column.'total_wait'		dump -k total_wait
format.'xml'			dump --format xml
-d:.'5x'.is.not.a.time		dump -d 5x
-d:.'-1'			dump -d -1
-I:.0.is.less			dump -I 0
-C:.1.is.not.between.3		dump -C 3-1
-p:.'one'			dump -p one
-L:.the.list.is.empty		dump -L ,
limit.is.262144			dump -M 99999999999999999999
limit.of.10ms			dump -J 11ms@tasklist_lock
TIME@LOCK			dump -J 1ms
--max-stack:.0			dump --max-stack 0
probe.'bpf'			dump --probe bpf
groups.by.lock			dump -d 1h --format prometheus --by task
-i.and.-d			dump -i file -d 1
-i.and.a.command		dump -i file -- true
-o.without.-t			con -i file -ov --format json
only.once			dump -i- -i-
unexpected.*'b'			stop a b
END

# completes WORD...: prints what bash would offer for the last word.
completes()
(
	# shellcheck source=user/lockmon.bash
	. "$TOP/user/lockmon.bash"
	COMP_WORDS=("$LOCKMON" "$@")
	COMP_CWORD=$#
	_lockmon 2>/dev/null
	echo "${COMPREPLY[*]}"
)

# The manual writes a hyphen as "\-".
sed 's/\\-/-/g' "$TOP/user/lockmon.8" >manual
for command in $(lockmon --help | awk '/^  [a-z]/ { print $1 }'); do
	check "the manual has $command" grep -q "^\.SS $command" manual
	check "completion has $command" prints "$command" completes "$command"
	lockmon "$command" --help | grep -Eo -- '^ +(-., )?--[a-z-]+' | grep -o -- '--.*' >>flags
done
check "the manual has every flag, and no other" diff <(sort -u flags) \
	<(grep -A 1 '^\.TP' manual | grep -Eo -- '--[a-z-]+' | sort -u)
check "completion of a flag" prints --histogram completes dump --histog
check "completion within a list" \
	prints "lock,holder lock,holder-stack lock,holder-cgroup lock,holder-state" \
	completes dump --by lock,ho
check "completion straight after =" prints "auto tracepoint kretprobe" completes dump --probe =
check "completion for a command cut short" prints "table json" completes stat --format ''
check "completion of a flag before any command" prints --version completes --v
for flag in --by -F -Y --format --probe; do
	for word in $(completes dump $flag ''); do
		lockmon dump $flag "$word" --help >/dev/null || echo "$word"
	done >bad 2>&1
	check "all that completes $flag is accepted" prints "" cat bad
done
