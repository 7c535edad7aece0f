#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Kernel addresses reach only a reader whom the host shows them anyway.
#
# vm-kernels: 6.1 6.12 rt arm64

# shellcheck source=tests/guest/lib-addresses.sh
. "$(dirname "$0")/lib-addresses.sh"

stage_addresses

echo 1 >/proc/sys/kernel/kptr_restrict
rawread words default >sent
shows "root gets addresses, so this test can find them" "^($addresses)" sent
holds "and may filter by one" rawread range "$mutex"
check_hidden "without CAP_SYSLOG" as_nobody "+$PERFMON"

echo 2 >/proc/sys/kernel/kptr_restrict
check_hidden "kptr_restrict=2"

lockmon record --capture default -o saved
lockmon con -i saved 2>report
shows "a file made then has callers by name" 'fixture_wants_mutex\+0x' report
release
