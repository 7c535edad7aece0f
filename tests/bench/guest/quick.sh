# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait of the default captures, without perf.
#
# vm-kernels: newest fp
# vm-icount: yes
# vm-cpus: 1
# vm-cmdline: preempt=full

. "$(dirname "$0")/lib.sh"

heading 'Default captures'
cost 'lockmon dump -a'
cost named 'lockmon start'
