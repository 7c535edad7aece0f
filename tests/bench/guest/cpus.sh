# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait with 64 possible CPUs, to set beside "quick".
#
# vm-kernels: newest
# vm-icount: yes
# vm-cpus: 64
# vm-cmdline: preempt=full maxcpus=1

. "$(dirname "$0")/lib.sh"

[[ $(</sys/devices/system/cpu/possible) == 0-63 ]]
heading '64 possible CPUs'
cost 'lockmon dump -a'
