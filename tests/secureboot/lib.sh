# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

. "$(dirname "$0")/../guest/lib.sh"

mount -t securityfs securityfs /sys/kernel/security
if [[ -d /sys/firmware/efi ]]; then
	modprobe efivarfs
	mount -t efivarfs efivarfs /sys/firmware/efi/efivars
fi

install_signed_modules()
{
	cp /root/signed/*.ko "/lib/modules/$(uname -r)/extra/"
}

# diagnosis CHECK TEXT
# CHECK must be doctor's first failure and say TEXT. A capture must fail with TEXT too.
diagnosis()
{
	! lockmon doctor >findings || fail "doctor finds nothing wrong" findings
	sed -n '/^FAIL/{N;p;q}' findings | tee first
	shows "doctor blames the $1" "^FAIL +$1 .*$2" first
	refused "$2" lockmon dump -a -- true
}
