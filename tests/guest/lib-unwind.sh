# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The test build of the module compares each quick unwind with the kernel's.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

counter()
{
	cat "/sys/module/lockmon/parameters/unwind_$1"
}

reload_modules()
{
	while :; do
		modprobe visitor_x
		rmmod visitor_x
		modprobe visitor_y
		rmmod visitor_y
		: >reloaded
	done
}

# verify_unwinder WAITS LOAD...: each LOAD is a command, and gets its share.
verify_unwinder()
{
	local share=$(($1 / ($# - 1))) wanted=$1 each reloader
	shift

	insmod /root/lockmon-verify.ko
	modprobe lockfix
	# With room for every stack: the modules' are the coldest.
	lockmon start --max-stack 48 -M 65536
	fix spray count=1
	reload_modules &
	reloader=$!
	for each; do
		setsid bash -c "exec $each" &>/dev/null &
		fix spray "count=$share"
		kill -KILL -- "-$!"
		wait $! 2>/dev/null || true
		echo "$each: checked $(counter checked), missed $(counter missed)"
	done
	await test -e reloaded
	kill $reloader
	fix wait type=spinlock interrupt=hardirq
	# Some were taken by the kernel's unwinder alone, so make up the number.
	while (($(counter checked) < wanted)); do
		fix miss count=1000 paths=1000
	done

	echo "checked $(counter checked), differed $(counter differed), missed $(counter missed)"
	holds "no frame differed" test "$(counter differed)" = 0
	lockmon dump --by stack --format folded >stacks
	shows "the waits include page faults" 'handle_mm_fault' stacks
	shows "interrupts" 'hrtimer_interrupt' stacks
	shows "and modules that came and went" 'visitor_[xy]_waits' stacks
}
