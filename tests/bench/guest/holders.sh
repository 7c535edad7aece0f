# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait with holders, and with user stacks.
#
# vm-kernels: newest
# vm-needs: perf
# vm-icount: yes
# vm-cpus: 1
# vm-cmdline: preempt=full

. "$(dirname "$0")/lib.sh"

load[1]=1000
heading 'Holders and user stacks'
versus 'perf lock contention -ab -o -t' 'lockmon contention -a -o -t'
versus 'perf lock contention -ab -o -v' 'lockmon contention -a -o -v' \
	'lockmon dump -a --by lock,holder,holder-stack'
cost 'lockmon dump -a --by lock,user-stack'
