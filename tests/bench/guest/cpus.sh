# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait with 64 possible CPUs, to set beside "quick".
#
# vm-kernels: newest
# vm-icount: yes
# vm-cpus: 1,maxcpus=64
# vm-cmdline: preempt=full

. "$(dirname "$0")/lib.sh"

heading "Possible CPUs $(</sys/devices/system/cpu/possible)"
cost 'lockmon dump -a'
