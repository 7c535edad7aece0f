# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait in perf's other modes, and with filters.
#
# vm-kernels: newest
# vm-needs: perf
# vm-icount: yes
# vm-cpus: 1
# vm-cmdline: preempt=full

. "$(dirname "$0")/lib.sh"

heading 'Other modes'
for mode in -t -l --lock-cgroup '-Y semaphore'; do
	versus "perf lock contention -ab $mode" "lockmon contention -a $mode"
done
versus 'perf lock record -a' 'lockmon record -a -o snapshot'
cost 'lockmon dump -a -L tasklist_lock'
cost 'lockmon dump -a -L pid.lock'
mkdir /sys/fs/cgroup/idle
cost 'lockmon dump -a -p 2'
cost 'lockmon dump -a -G /idle'
