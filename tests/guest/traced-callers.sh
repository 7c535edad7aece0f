#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A wait keeps its caller while another tool hooks the return of mutex_lock().
#
# vm-kernels: 5.10 6.12 newest
# vm-alone: yes
# vm-parallel: no
# vm-suite: 5.10

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
mount -t tracefs none /sys/kernel/tracing
cd /sys/kernel/tracing
echo 0 >tracing_on
echo 'r:other mutex_lock' >kprobe_events
echo 1 >events/kprobes/other/enable
cd "$OLDPWD"

# An older kernel keeps the true return address where no module can find it.
caller=fixture_wants_mutex
! grep -qw kretprobe_hash_lock /proc/kallsyms || caller=unknown
capture -L "$(at mutex)" -Y mutex -- lockfix wait count=3
check "with a kretprobe, the caller is $caller" 'counts(.caller) == {($caller): 3}' --arg caller "$caller"
echo 0 >/sys/kernel/tracing/events/kprobes/other/enable

if [[ -e /sys/kernel/btf/vmlinux ]]; then
	capture -L "$(at mutex)" -Y mutex -- fexit mutex_lock lockfix wait count=3
	check "with a BPF program, it is the true one" 'counts(.caller) == {"fixture_wants_mutex": 3}'
fi
