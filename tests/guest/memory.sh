#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A default capture on a small machine takes at most 8 MiB.
#
# vm-kernels: !debug

# shellcheck source=tests/guest/lib-memory.sh
. "$(dirname "$0")/lib-memory.sh"

check_memory 8
