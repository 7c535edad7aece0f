#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under confidentiality lockdown all works but -J, and no address gets out.
#
# vm-kernels: !debug !clang
# vm-alone: yes

# shellcheck source=tests/guest/lib-addresses.sh
. "$(dirname "$0")/lib-addresses.sh"

! has_config SECURITYFS || mount -t securityfs securityfs /sys/kernel/security
has_config SECURITY_LOCKDOWN_LSM || skip "this kernel cannot be locked down as it runs"
stage_addresses
echo confidentiality >/sys/kernel/security/lockdown

check_hidden lockdown
refused '[Ll]ock(ed )?down' lockmon con -b -J 1ms@lockfix_mutex -- true
release

lockmon stop
echo 2 >/proc/sys/kernel/kptr_restrict
capture -- lockfix wait type=spinlock , wait type=semaphore count=2
check "probes attach, with kptr_restrict=2 as well" '
	(on("lockfix_semaphore"; "semaphore") | agree(made.semaphore)) and
	(on("lockfix_spinlock"; "spinlock") | agree(made.spinlock))'
