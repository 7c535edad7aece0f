# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The same on a kernel where perf cannot run, beside bcc's klockstat.
#
# vm-kernels: 5.10
# vm-packages: libbpf-tools
# vm-cpus: 2

. "$(dirname "$0")/lib.sh"

# klockstat takes no command. It prints its first line once it is attached.
bcc_klockstat()
{
	local pid

	exec 3< <(exec stdbuf -oL klockstat-libbpf)
	pid=$!
	read -r -u 3 && env "$@" && kill -INT "$pid" && grep fdget_pos <&3 && wait "$pid"
}

throughput 2 fpos bcc_klockstat 'lockmon dump -a'
