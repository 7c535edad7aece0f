#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --kallsyms accepts this kernel's symbols and refuses another build's, whether
# or not addresses are hidden.
#
# vm-kernels: 5.10 newest arm64 debug
# vm-suite: newest
# vm-timeout: 120

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

modprobe lockmon
restrict=$(</proc/sys/kernel/kptr_restrict)

# The other build is the same, except that one function has moved to the start.
cat /proc/kallsyms >same
start=$(grep -m 1 ' _stext$' same)
sed "s/^[0-9a-f]* \(. vfs_write\)$/${start%% *} \1/" same >other

holds "the same build" lockmon dump --kallsyms same -- true
refused "another kernel build: 'vfs_write' is at" lockmon dump --kallsyms other -- true

echo 2 >/proc/sys/kernel/kptr_restrict
holds "the same build, with addresses hidden" lockmon dump --kallsyms same -- true
refused "'vfs_write' are in a different order" lockmon dump --kallsyms other -- true
echo "$restrict" >/proc/sys/kernel/kptr_restrict
