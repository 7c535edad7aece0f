#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Filters follow names, and one that can match nothing is reported.
#
# vm-kernels: !debug !clang
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

service=/sys/fs/cgroup/system.slice/db.service

unmatched()
{
	lockmon status --format json | jq -c --arg name "$1" '.captures[] | select(.name == $name).unmatched'
}

load
lockmon start -G system.slice/db.service -L "$(at closed)" 2>notice
shows "start says that the cgroup is not there yet" 'no cgroup.*db.service' notice
shows "so does status" 'no match.*/system.slice/db.service' <(lockmon status)
shows "and doctor" '^warn +filters .*/system.slice/db.service' <(lockmon doctor)
shows "and a metric" '^lockmon_filter_unmatched\{filter="cgroup"\} 1$' <(lockmon dump --format prometheus)
shows "and a report" 'no cgroup /system.slice/db.service' <(lockmon dump)
refused 'no cgroup' lockmon dump -a -G system.slice/db.service -d 0.1

in_cgroup $service miss count=2
holds "it matches once it is made" test "$(unmatched default)" = '{}'
rmdir $service "${service%/*}"
in_cgroup $service.old miss count=20
in_cgroup $service/worker miss count=3
dump
check "and again when it is made anew" '.count == 5'
rmdir $service/worker $service $service.old "${service%/*}"

modprobe visitor_x
lockmon start lock -L visitor_x_lock
rmmod visitor_x
holds "a lock is missed with its module" test "$(unmatched lock)" = '{"lock":"visitor_x_lock"}'
modprobe -a visitor_y visitor_x
dump --capture lock --by lock
check "and is followed to its new place" 'counts(.lock) == {"visitor_x_lock": 4}'

sleep 100 &
lockmon start task -p $!
holds "a process that is alive matches" test "$(unmatched task)" = '{}'
kill $!
wait
holds "and one that has exited does not" test "$(unmatched task)" = '{"task":""}'
