#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A capture can be stopped, and the module unloaded, while tasks are blocked in a
# lock. A reader that is part of the way through a dump keeps the module loaded.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start -M 2000 --by lock,type,stack -L "$(at closed mutex)" -Y "semaphore,$(type_of mutex)"
for from in 0 250 500 750; do
	fix miss count=250 paths=1000 from=$from
	lockmon dump -E 1 >/dev/null
done
stall holder hold
stall waiter take

mkfifo cue said
rawread half default <cue >said &
exec 3>cue 4<said
read -r <&4
fix miss count=10000 paths=10000
lockmon stop
refused 'in use' rmmod lockmon
echo >&3
read -r rows <&4
holds "the reader gets the capture as it stood" test "$rows" = 1000
wait $!
holds "the module unloads once the reader has finished" rmmod lockmon

modprobe lockmon
lockmon start
stall second take
holds "it also unloads with a named capture running" rmmod lockmon
release
holds "the waiters finish after the module has gone" test "$(made .mutex.count)" = 2
