#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A read needs no block of memory above a page, which a fragmented host might not have.
#
# vm-kernels: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

tracing=/sys/kernel/tracing

load
lockmon start
fix miss count=1000 paths=1000
mountpoint -q $tracing || mount -t tracefs none $tracing
echo 'comm == "lockmon"' >$tracing/events/kmem/kmalloc/filter
echo 1 >$tracing/events/kmem/kmalloc/enable
dump --by stack
echo 0 >$tracing/events/kmem/kmalloc/enable

grep -E 'call_site=(__alloc_skb|kmalloc_reserve|.*lockmon)' $tracing/trace |
	grep -v 'NORETRY\|NOWAIT' >needed
: >$tracing/trace
umount $tracing
holds "the rows took many allocations" test "$(grep -c bytes_alloc=4096 needed)" -gt 20
lacks "and none that must succeed was larger" 'bytes_alloc=([0-9]{5,}|8192) ' needed
