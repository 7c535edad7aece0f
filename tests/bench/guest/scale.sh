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

heading 'Many waiters'
cost 'lockmon dump -a'
usual=$probes
around=(park 10000)
against 'lockmon dump -a' 'the same with 10,000 waiters'

around=()
ulimit -n 8192
load=(mix 400 files)
heading 'Many locks'
cost 'lockmon dump -a'
usual=$probes
# At real-time priority the load keeps the worker from emptying the tables.
around=(chrt -f 1)
against 'lockmon dump -a --by address,caller -M 64 --format json' 'by address, with full tables (-M 64)'
grep -v ^lockmon: report | jq -r '"    \(.coarse_count) of \(.count) waits gave up detail"'
