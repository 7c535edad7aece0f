# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Secure Boot refuses the module unsigned, then signed by a key that it does not
# know. Ends by asking for that key to be enrolled at the next boot.
#
# vm-cpus: 1
# vm-modules: efivarfs
# vm-packages: mokutil
# vm-without: fixtures progs

. "$(dirname "$0")/lib.sh"

mokutil --sb-state | grep -x 'SecureBoot enabled'
diagnosis signature 'the module is unsigned, and Secure Boot'

install_signed_modules
diagnosis key '"lockmon test key", is not enrolled'
shows 'the fix' 'mokutil --import' first

printf '%s\n' enrolment enrolment | mokutil --import /root/signed/mok.der
diagnosis key 'a key is waiting to be enrolled'
