# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions added to a context switch and to a blocked wait, beside bcc's offcputime.
#
# vm-kernels: 5.10 6.12 newest
# vm-packages: libbpf-tools
# vm-icount: yes
# vm-cpus: 1

. "$(dirname "$0")/lib.sh"

switch_alone=$(turn env S)
wait_alone=$(turn env D)
printf '\nInstructions added, on %s\n%-20s %8s %14s\n' "$(uname -r)" profiler switch 'blocked wait'
for profiler in named offcputime; do
	switch=$(turn "$profiler" S)
	wait=$(turn "$profiler" D)
	printf '%-20s %8d %14d\n' "${profiler/named/lockmon start}" $((switch - switch_alone)) \
		$((wait - wait_alone))
done
