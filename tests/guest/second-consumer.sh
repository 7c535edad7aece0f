#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Another user of the tracepoints adds a frame to every stack.
#
# vm-kernels: !5.10

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
has_config EVENT_TRACING || skip "no trace events"

mkdir tracing
mount -t tracefs tracefs tracing
lockmon start
fix wait count=2
fix wait type=spinlock
echo 1 | tee tracing/events/lock/contention_{begin,end}/enable >/dev/null
fix wait count=3
fix wait type=spinlock
echo 0 | tee tracing/events/lock/contention_{begin,end}/enable >/dev/null
cp tracing/trace events
umount tracing

dump
shows "the other consumer saw waits" 'contention_begin' events
check "the mutex's caller is the same" '
	on("lockfix_mutex"; $type) | agree(made.mutex) and map(.caller) == ["fixture_wants_mutex"]' \
	--arg type "$(type_of mutex)"
check "so is the spinlock's" '
	on("lockfix_spinlock"; "spinlock") |
	agree(made.spinlock) and map(.caller) == ["fixture_wants_spinlock"]'
