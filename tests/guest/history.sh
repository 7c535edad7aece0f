#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "record --history" saves periods that add up to the whole, whatever goes wrong in between.
#
# vm-kernels: 5.10 newest
# vm-timeout: 120
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
mkdir -p /var/lib/lockmon
mount -t tmpfs -o size=1M,mode=700 none /var/lib/lockmon
refused 'no capture named' lockmon record --history
refused 'there is no history' lockmon dump --since 1h
lockmon start -L "$(at mutex a)"

save()
{
	lockmon record --history 2>said
}

FIGURES='.rows | map([.lock, .type, .count, .total_ns, .failed, .waiting]) | sort'

# is_whole DESCRIPTION: all of the history has the same figures as the capture.
is_whole()
{
	dump --by lock
	query "$FIGURES" -c >whole
	dump --by lock --since 1d
	check "$1" ".count > 0 and ($FIGURES) == \$whole[0]" --slurpfile whole whole
}

fix wait count=3
save
stall keeper hold lock=a
stall victim take lock=a
sleep 0.2
save
middle=$EPOCHREALTIME
sleep 0.2
save
release
fix wait count=5
is_whole "a wait across three files, with the part that is not saved yet"
save
dump --by lock --until "@$middle"
query '[.count, .total_ns]' -c >first
check "the first period has the wait in progress" '.count == 4 and .waiting == 1'
dump --by lock --since "@$middle"
check "two periods add up exactly" '[.count + $first[0][0], .total_ns + $first[0][1]] ==
	($whole[0] | [sum(.[2]), sum(.[3])])' --slurpfile first first --slurpfile whole whole
lockmon stalls --since 1h -L lockfix_a --format json >report.json
check "its stall is listed once, as it ended" '.stalls | map([.holder, .ongoing]) == [["keeper", false]]'
lockmon diff "..@$middle" "@$middle.." >table
shows "diff compares periods" lockfix_mutex table
cat /var/lib/lockmon/* | zcat >text
lacks "no kernel address is saved" '"0xffff' text

fix wait count=2
cat /dev/zero >/var/lib/lockmon/filler 2>/dev/null || true
refused 'No space left.*the next run will save this period' lockmon record --history
rm /var/lib/lockmon/filler
touch /var/lib/lockmon/.lockmon-abcdef
save
shows "a crash is reported" 'an earlier run was cut off' said
is_whole "neither loses anything"

date -s '-1 hour' >/dev/null
fix wait count=4
save
shows "a clock step is reported" 'clock has jumped back by 1.00 h|back by (59|60)\.' said
date -s '+1 hour' >/dev/null
is_whole "and loses nothing"

lockmon stop
rmmod lockmon
dump --by lock --since 1d
check "the history outlives the capture" '.count == 15'
holds "and does not load the module" test ! -e /sys/module/lockmon
truncate -s 100 /var/lib/lockmon/1m-000000001-*
rm -f /var/lib/lockmon/{10m,1h}-*
dump --by lock --since 1d 2>said
shows "a damaged file is reported" 'left out .*1m-000000001.*damaged' said
check "and costs only itself" '.count == 12'
umount /var/lib/lockmon
