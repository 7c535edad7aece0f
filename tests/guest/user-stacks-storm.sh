#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a storm, the first waits have no better chance of a user stack than the rest.
#
# vm-kernels: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# The waits of "early" are fewer than a burst, so the module copies the stack of each.
cp /usr/local/bin/lockfix early
capture --by process,user-stack -L "$(at closed)" -Y semaphore -- \
	bash -c './early miss count=100; lockfix miss count=20000'
check "the storm is sampled, and counted exactly" '
	.count == 20100 and any(.rows[]; .process == "lockfix" and .user_stack != [])'
check "the waits before it are sampled too" '
	[.rows[] | select(.process == "early" and .user_stack != []) | .count] | add < 80'
