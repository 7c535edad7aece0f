# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What "make demo" runs in its guest: real workloads, and no test fixture.

load=(stress-ng --quiet --timeout 4 --pthread 1 --pthread-max 16 --mmaphuge 1
      --rename 2 --dentry 2 --pipe 2)

echo "# Linux $(uname -r), $(nproc) CPUs"
echo "# lockmon dump -E 15 -- ${load[*]}"
lockmon dump -E 15 -- "${load[@]}"
