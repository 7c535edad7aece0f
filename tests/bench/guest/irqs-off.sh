# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The most instructions that lockmon runs at a stretch with interrupts off, under several loads.
#
# vm-kernels: 5.10 newest
# vm-icount: yes
# vm-cpus: 1
# vm-cmdline: preempt=full
# vm-needs: verify

. "$(dirname "$0")/lib.sh"

longest=/sys/module/lockmon/parameters/longest_stretches

# row LABEL OPTIONS WRAPPER...: a capture and a scan, on a module that has learnt no stack yet.
row()
{
	local most

	insmod /root/lockmon-verify.ko
	under "named $2" "${@:3}" bash -ec '"$@"; lockmon dump --waiting' - "${load[@]}"
	most=$(<$longest)
	printf '%-44s %8d %8d\n' "$1" "${most%,*}" "${most#*,}"
	rmmod lockmon
}

rmmod lockmon
load=(mix 300 mmap dir fpos write pipe socket epoll proc fork)
printf '\nThe longest stretch with interrupts off, on %s\n' "$(uname -r)"
printf '%-44s %8s %8s\n' instructions probes scan
row 'the default capture' '' env
row 'with 500 waiters' '' park 500
row 'with 5,000 waiters' '' park 5000
mkdir /sys/fs/cgroup/{1..2000}
row 'with 2,000 cgroups' '' env
row "with holders' stacks" '--by lock,stack,holder-stack,holder-state' env
row 'with the deepest stacks' '--max-stack 127' env
