#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# -L, -Y, -S and --min-wait, applied as the waits happen.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
mutex=$(type_of mutex)

mix=(-- lockfix wait lock=a ',' wait lock=b count=2 ',' wait lock=foo count=3 ','
     wait lock=foobar count=4 ',' wait lock=mmap_lock type=rwsem:W count=5 ','
     wait lock=siglock ',' miss count=100 paths=10)

# keeps FILTER... COUNTS: of all but the spinlocks inside sleeping locks.
keeps()
{
	capture --by lock "${@:1:$# - 1}" "${mix[@]}"
	check "${*:1:$# - 1}" '
		.rows |= map(select(.type != "spinlock" or .lock == "siglock")) |
		counts(.lock | sub("\\.llvm.*"; "")) == $expected' --argjson expected "${*: -1}"
}

keeps -L lockfix_a,lockfix_foo '{"lockfix_a": 1, "lockfix_foo": 3}'
keeps -L "0x$(address_of lockfix_b)" -L "$(address_of lockfix_a)" \
	'{"lockfix_a": 1, "lockfix_b": 2}'
keeps -L 'mmap_lock siglock' '{"mmap_lock": 5, "siglock": 1}'
keeps -Y semaphore '{"lockfix_closed": 100}'
keeps -Y "$mutex" -L "$(at closed foobar)" '{"lockfix_foobar": 4}'
keeps -S fixture_path_3 -S path_7 '{"lockfix_closed": 20}'

if has_config KALLSYMS_ALL; then
	capture --by lock -L tasklist_lock -Y "$(type_of rwlock:R)" -S fixture_wants -- \
		lockfix wait type=rwlock:R "lock=0x$(address_of tasklist_lock)" , wait type=rwlock:R
	check "-L takes a symbol of the kernel's" 'counts(.lock) == {"tasklist_lock": 1}'
fi

# The short waits may be stretched by a stall, so ask the fixture how far.
lockmon start long --min-wait 100ms -L "$(at semaphore)" -Y semaphore
fix reset
fix wait type=semaphore count=20
stretched=$(made '.semaphore.most / 1e8 | floor')
fix wait type=semaphore count=2 us=100000
dump --capture long
check "--min-wait" '(.count | between(2; 2 + $stretched)) and all(.rows[]; .min_ns >= 1e8)' \
	--argjson stretched "$stretched"

refused 'no_such_lock' lockmon dump -L lockfix_a,no_such_lock -- true
refused 'no_such_type' lockmon dump -Y no_such_type -- true
refused 'no_such_cache' lockmon dump -L '&no_such_cache' -- true
