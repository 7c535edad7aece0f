#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The life of named and temporary captures.
#
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
rmmod lockmon

running()
{
	lockmon status --format json | jq '.captures | length'
}

none_running()
{
	[[ $(running) == 0 ]]
}

capture -L "$(at closed)" -- lockfix miss count=2
check "the tool loads the module" '.count == 2'
holds "a temporary capture ends with the tool" none_running

status=0
lockmon dump -- bash -c 'exit 7' &>/dev/null || status=$?
holds "the command's status is passed on" test $status = 7
holds "but not by contention" lockmon contention -b -- false
refused 'no-such-program' lockmon dump -- no-such-program

lockmon start -L "$(at closed)"
fix miss count=3
lockmon start second -L "$(at closed)"
fix miss count=4
for pass in first second; do
	dump
	check "the $pass read of the default capture has everything" '.count == 7'
done
dump --capture second
check "another capture counts from its own start" '.count == 4'
lockmon status >list
shows "status lists it" 'second' list
shows "and the types covered" 'semaphore|all' list

refused 'second' lockmon start second
refused 'absent' lockmon stop absent
refused 'absent' lockmon dump --capture absent
for name in 3 4 5 6 7 8; do
	lockmon start "n$name" -L "$(at closed)" -M 64
done
refused '8' lockmon start ninth
fix miss count=5
dump --capture n8
check "eight run at once" '.count == 5'
for name in default second n{3..8}; do
	lockmon stop "$name"
done
holds "stop ends them" none_running

dump -d 0.2
check "-d sets the duration" '.duration_ns >= 2e8'

is_capturing()
{
	! none_running
}

# A shell starts background commands with SIGINT ignored.
env --default-signal=INT lockmon dump --format json -d 600 -L "$(at closed)" >report.json &
await is_capturing
fix miss count=6
kill -INT $!
wait $! || true
check "Ctrl-C still prints the report" '.count == 6'

env --default-signal=INT lockmon dump --format json -L "$(at closed)" >report.json 2>notice &
await is_capturing
fix miss
kill -INT $!
wait $! || true
check "with no default capture, dump makes its own" '.count == 1'
shows "and says so" 'default' notice

lockmon dump -- sleep 600 &>/dev/null &
await is_capturing
kill -KILL $!
wait $! 2>/dev/null || true
holds "a killed tool leaves no capture, though its command lives on" none_running
