# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run_cases sets $scratch
#
# Cases on the scripts that the systemd units run, with stand-ins for what those call.

# stand_in NAME SHELL_CODE
stand_in()
{
	install -D /dev/stdin "$scratch/bin/$1" <<<"#!/bin/sh"$'\n'"$2"
	PATH=$scratch/bin:$PATH
}

# runs COMMAND ARGUMENTS [SETTING]...: lockmon gets ARGUMENTS, each followed by "|".
runs()
{
	diff <(echo "$2") <(env "${@:3}" "$TOP/packaging/systemd/service" "$1")
}

# The values are what systemd makes of lines such as METRICS_FILE="x.prom" # ours
settings_may_have_comments()
{
	stand_in lockmon 'printf "%s|" "$@"; echo'
	runs start 'start|'
	runs start 'start|-G|a b|--stall|1s|' "CAPTURE_OPTIONS=-G 'a b' --stall 1s# Ann's \"choice"
	runs start 'start|-G|a #0|-G|b#1|' "CAPTURE_OPTIONS=-G 'a #0' -G b#1 #ours"
	runs save 'record|--history|--history-limit|256M|'
	runs save 'record|--history|--history-limit|1G|' 'HISTORY_LIMIT=1G   # more'
	runs metrics 'dump|--capture|default|--by|lock|--format|prometheus|--output|/a b/x.prom|' \
		'METRICS_FILE=/a b/x.prom# ours' $'METRICS_BY=lock\t# only'
	touch "$scratch/x.prom"
	METRICS_FILE="$scratch/x.prom # ours" "$TOP/packaging/systemd/service" forget
	test ! -e "$scratch/x.prom"
}

# generates COUNT LAST_CAPABILITY STATUS: that many units get CAP_SYS_ADMIN, if the kernel has
# those capabilities and systemd-analyze exits with STATUS.
generates()
{
	local directory

	directory=$(mktemp -d "$scratch/units.XXXXXX")
	stand_in cat "echo $2"
	stand_in systemd-analyze "exit $3"
	"$TOP/packaging/systemd/generator" "$directory"
	test "$(find "$directory" -type f -exec grep -lx CapabilityBoundingSet=CAP_SYS_ADMIN {} + | wc -l)" = "$1"
}

units_do_without_cap_perfmon()
{
	local units=("$TOP"/packaging/systemd/*.service)

	generates 0 40 0
	generates ${#units[@]} 37 0
	generates ${#units[@]} 40 1
}
