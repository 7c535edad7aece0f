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
versus 'perf lock contention -ab' 'lockmon contention -a' 'lockmon dump -a' 'lockmon dump' named
