#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The real pprof reads lockmon's profiles.

# shellcheck source=tests/cli/views/lib.sh
. "$(dirname "$0")/views/lib.sh"

on_a_terminal()
{
	! script -qec "'$LOCKMON' dump -i shop.json --format pprof" typescript &&
		grep 'is binary' typescript
}
check "a profile is not written to a terminal" on_a_terminal
check "a full disk is an error" refuses 'No space' dump -i shop.json --format pprof --output /dev/full

PPROF=$({ command -v pprof || compgen -G '/usr/lib/go-*/pkg/tool/*/pprof'; } | tail -n 1)
if [[ -z $PPROF ]]; then
	skip "pprof reads the profile" "no pprof"
	exit
fi

# profile FILE ARGUMENT...
profile()
{
	lockmon dump --format pprof --output profile.gz -i "$@"
}

# reads SED PPROF_ARGUMENT...: prints from pprof's report, which must come with no complaint.
reads()
{
	HOME=$PWD "$PPROF" "${@:2}" profile.gz 2>complaints | tr -s ' ' | sed -En "$1" &&
		! grep -v '^Active filters' complaints
}

top_line='/flat%/ { n; s/^ ?([0-9]+)[a-z]* .* /\1 /p }'
total_line='s/.* of ([0-9]+)[a-z]* total/\1/p'

agrees()
{
	profile "$1" && prints "$(query '.total_ns, "\(.rows[0] | "\(.total_ns) \(.caller)")"' \
		-i "$1" --by caller | tr -d '"')" reads "$total_line; $top_line" -top -unit=ns
}
generate 1000 | jq '.rows[500].wait[1] += 1e6' >many.json
check "pprof finds the same total and top caller, in many rows" agrees many.json
check "and in a few" agrees shop.json
check "it is gzipped" gzip -t profile.gz
check "its values are contentions and delay" prints 'contentions/count delay/nanoseconds' \
	reads '/^Samples:/ { n; p }' -raw
check "counts are right" prints $'3212\n2000 do_user_addr_fault' \
	reads "$total_line; $top_line" -top -sample_index=contentions
for label in lock=inode.i_rwsem:1500 type=rwsem:R:2000 cgroup=/db:2900; do
	check "samples can be picked by ${label%%=*}" prints "${label##*:}" \
		reads 's/^Showing nodes accounting for ([0-9]+)ms.*/\1/p' -top -unit=ms \
		-tagfocus="${label%:*}"
done
check "stacks run on into user space" prints 5000 \
	reads 's/.* ([0-9]+)ms [0-9.]+% main$/\1/p' -top -unit=ms
check "loss is shown" prints 7 reads 's/ waits were lost.*//p' -top

profile hostile.json --by task,stack
check "hostile names stay apart" prints "$HOSTILE_NAMES" \
	grep -c . <(reads '/^ 1\.0s \(.*%\): /p' -tags)
profile shop.json -Y semaphore
check "a profile may be empty" prints 0 reads "$total_line" -top
