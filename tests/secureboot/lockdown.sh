# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Lockdown without Secure Boot: no signature can help, and doctor says so.
#
# vm-cmdline: lockdown=confidentiality
# vm-without: fixtures progs

. "$(dirname "$0")/lib.sh"

diagnosis lockdown 'lockdown refuses the module'
install_signed_modules
diagnosis lockdown 'lockdown refuses the module'
