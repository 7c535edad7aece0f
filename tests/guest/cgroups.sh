#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Cgroups on the unified hierarchy.

# shellcheck source=tests/guest/lib-cgroups.sh
. "$(dirname "$0")/lib-cgroups.sh"

load
check_cgroups /sys/fs/cgroup
