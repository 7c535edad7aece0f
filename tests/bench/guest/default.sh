# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait of the default captures, beside perf.
#
# vm-kernels: 6.12 newest
# vm-needs: perf
# vm-icount: yes
# vm-cpus: 1
# vm-cmdline: preempt=full

. "$(dirname "$0")/lib.sh"

heading 'Default captures'
versus 'perf lock contention -ab' 'lockmon dump -a' 'lockmon dump' named

load=(stress-ng --quiet --timeout 2 --mmapfork 1 --mmapfork-bytes 1m --pthread 1 --pthread-max 32
      --dentry 2 --rename 2 --pipe 1 --sysfs 1 --cyclic 1 --cyclic-sleep 100000)
heading 'Default captures under stress-ng'
versus 'perf lock contention -ab' 'lockmon dump -a'
