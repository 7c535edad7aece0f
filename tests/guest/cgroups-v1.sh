#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A host with version 1 cgroups uses systemd's hierarchy or, failing that, perf's.
#
# vm-kernels: 5.10
# vm-alone: yes

# shellcheck source=tests/guest/lib-cgroups.sh
. "$(dirname "$0")/lib-cgroups.sh"

root=/sys/fs/cgroup
umount $root
mount -t tmpfs tmpfs $root
mkdir $root/{perf_event,systemd,unified}
mount -t cgroup -o perf_event cgroup $root/perf_event
load
check_cgroups $root/perf_event
rmmod lockmon

# This is how systemd sets up a hybrid host. Some container runtimes know only the old hierarchy.
mount -t cgroup -o none,name=systemd cgroup $root/systemd
mount -t cgroup2 cgroup2 $root/unified
mkdir $root/{systemd,unified}/init.scope
echo 1 | tee $root/{systemd,unified}/init.scope/cgroup.procs >/dev/null
modprobe lockmon
check_cgroups $root/systemd
