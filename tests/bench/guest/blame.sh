# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2317 # functions are called by name
#
# How much of the time in lock waits of over 1 ms has no holder, on real loads.
#
# vm-kernels: 6.12
# vm-cpus: 2
# vm-packages: e2fsprogs xfsprogs sqlite3 tcc
# vm-modules: loop ext4 xfs
# vm-memory: 3072

. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/lib-loads.sh"

blame()
{
	lockmon start --by lock,holder --min-wait 1ms
	# shellcheck disable=SC2086 # a function and its argument
	four $1
	lockmon dump --by lock,holder --format json >seen
	lockmon stop
	jq -r --arg name "$1" '
		def waited: map(.total_ns - .sampled_ns) | add // 0;
		def percent($whole): if $whole > 0 then . * 100 / $whole else 0 end;
		.rows | waited as $all | map(select(.holder | IN("unknown", "readers"))) as $none |
		[$name, $all / 1e6, ($none | waited | percent($all)),
		 (map(select(.holder_probable)) | waited | percent($all)),
		 ($none | max_by([.] | waited) | "\(.lock // "") \(.type // "")")] | @tsv' seen |
		awk -F '\t' '{ printf "%-18s %9d ms %9.1f%% %8.1f%%  %s\n", $1, $2, $3, $4, $5 }'
}

printf '\nLock waits of over 1 ms, on %s\n%-18s %12s %10s %9s  %s\n' "$(uname -r)" load waited \
	'no holder' probable 'most with no holder'
each_load blame
