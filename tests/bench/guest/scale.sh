# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions per wait with full tables, and with 10,000 waiters.
#
# vm-kernels: newest
# vm-icount: yes
# vm-cpus: 1
# vm-cmdline: preempt=full

. "$(dirname "$0")/lib.sh"

# against PROFILER LABEL: a row, and its ratio to "usual".
against()
{
	cost "$@"
	echo "    $(ratio "$probes" "$usual") the usual in probes"
}

heading 'Scale'
cost 'lockmon dump -a --by address,stack,task'
usual=$probes
against 'lockmon dump -a --by address,stack,task -M 64' 'the same with full tables (-M 64)'

cost 'lockmon dump -a'
usual=$probes
around=(park 10000)
against 'lockmon dump -a' 'the same with 10,000 waiters'
