#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Many waiters at once, all let go together.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

capture -a --by lock -L "$(at rwsem)" -- lockfix crowd type=rwsem:R count=64
check "64 readers land on one new row" '
	on("lockfix_rwsem"; $type) | agree(made["rwsem:R"]) and sum(.count) == 64' \
	--arg type "$(type_of rwsem:R)"

capture_crowd count=500 --by lock -L "$(at mutex)"
check "500 waiters on one mutex" '
	lossless and (on("lockfix_mutex"; $type) | agree(made.mutex) and sum(.count) == 500)' \
	--arg type "$(type_of mutex)"
