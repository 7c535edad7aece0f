# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Throughput lost to kretprobes, on a spinlock and on a spinning rwsem writer.
#
# vm-kernels: 5.10 6.12
# vm-cpus: 2
# vm-hypervisor: yes

. "$(dirname "$0")/lib.sh"

throughput 2 sigaction 'lockmon dump -a' 'lockmon dump -a -Y spinlock --probe kretprobe'
throughput 2 write 'lockmon dump -a' 'lockmon dump -a -Y rwsem --probe kretprobe'
