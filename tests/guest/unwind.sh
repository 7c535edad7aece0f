#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A short check of lockmon's own unwinders. unwind-million.sh is the long one.
#
# vm-suite: 6.12
# vm-needs: verify

# shellcheck source=tests/guest/lib-unwind.sh
. "$(dirname "$0")/lib-unwind.sh"

verify_unwinder 9000 'race mmap 600' 'race messages 600' 'stress-ng --fork 1 --dentry 1'
