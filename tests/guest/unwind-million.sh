#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The cached unwinder agrees with the kernel's in a million waits.
#
# vm-kernels: 5.10 6.12 newest
# vm-suite: all
# vm-needs: verify
# vm-timeout: 900

# shellcheck source=tests/guest/lib-unwind.sh
. "$(dirname "$0")/lib-unwind.sh"

loads=('race mmap 900' 'race messages 900' 'race sigaction 900')
for stressor in fork dentry rename pipe epoll futex sock fault signal timer open mremap; do
	loads+=("stress-ng --$stressor 2")
done
ip link set lo up
verify_unwinder 1050000 "${loads[@]}"
