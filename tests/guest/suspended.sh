#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tasks that are stuck on a suspended volume.
#
# vm-kernels: 5.10 6.12 newest
# vm-packages: dmsetup
# vm-modules: dm-mod dm-zero
# vm-allow-log: CONFIG_IMA_DISABLE_HTABLE

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-loads.sh
. "$GUEST/lib-loads.sh"

modprobe dm-zero
dmsetup --noudevsync create data --table '0 8192 zero'
dmsetup --noudevsync suspend data
for _ in 1 2 3; do
	dd if=/dev/zero of=/dev/dm-0 bs=4k count=1 oflag=direct status=none &
done
waiting_until '[.blocked[] | select(.task == "dd" and .age_ns > 1e9)] | length == 3'
lockmon dump --waiting >table
shows "they are grouped" '^  3 tasks are blocked \(blocked:io\)' table
shows "and the volume is named" 'suspended.*: data\.$' table
dmsetup --noudevsync resume data
wait
dmsetup --noudevsync remove data
