# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait on several CPUs: spinlocks alone, then stress-ng.
#
# vm-kernels: newest
# vm-needs: perf
# vm-icount: yes
# vm-cpus: 4

. "$(dirname "$0")/lib.sh"

load=(rate 200 4 sigaction)
heading 'Spinlocks alone'
versus 'perf lock contention -ab' 'lockmon dump -a'

load=(stress-ng --quiet --timeout 1 --fork 1 --futex 1 --dentry 2 --rename 2 --pipe 1)
heading stress-ng
versus 'perf lock contention -ab' 'lockmon dump -a'
