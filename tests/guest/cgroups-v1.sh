#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A host with only version 1 cgroups uses the perf_event hierarchy, as perf does.
#
# vm-kernels: 5.10
# vm-alone: yes

# shellcheck source=tests/guest/lib-cgroups.sh
. "$(dirname "$0")/lib-cgroups.sh"

umount /sys/fs/cgroup
mount -t tmpfs tmpfs /sys/fs/cgroup
mkdir /sys/fs/cgroup/perf_event
mount -t cgroup -o perf_event cgroup /sys/fs/cgroup/perf_event
load
check_cgroups /sys/fs/cgroup/perf_event
