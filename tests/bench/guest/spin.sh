# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per spinlock wait, which takes several CPUs.
#
# vm-kernels: newest
# vm-needs: perf
# vm-icount: yes
# vm-cpus: 4

. "$(dirname "$0")/lib.sh"

load=(rate 200 4 sigaction)
heading 'Spinlocks alone'
versus 'perf lock contention -ab' 'lockmon dump -a'
