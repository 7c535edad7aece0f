#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Everything that could hurt a host, at once, in rounds, for about SOAK_SECONDS (a
# word for the kernel's command line). The rig then checks the kernel's log, and on
# the debug kernel scans for leaks.
#
# CPUs run in parallel here, so probes are attached and detached only between
# rounds; captures come and go within them. cycles.sh does the rest.
#
# vm-suite: all
# vm-timeout: 3600
# vm-memory: 2560
# vm-allow-log: netlink: .*badreq|callbacks suppressed|APIC: Stale IRR|NOHZ tick-stop error|a scan area

# shellcheck source=tests/guest/soak/lib.sh
. /tests/guest/soak/lib.sh

duration=${SOAK_SECONDS:-360}
rounds=0
all_dims=lock,address,type,stack,task,process,cgroup,cpu,holder,holder-stack,holder-state,holder-cgroup
audited=lockfix_closed,lockfix_rwsem,lockfix_spinlock,lockfix_interrupt,lockfix_spray

# repeat COMMAND...: in the background, at least once, until the round is over.
repeat()
{
	(
		"$@"
		until [[ -e over ]]; do
			"$@"
		done
	) &
	repeaters+=($!)
}

kill_a_reader()
{
	local reader

	coproc rawread half everything
	reader=$!
	read -r <&"${COPROC[0]}"
	kill -KILL $reader
	wait $reader 2>/dev/null || true
	timeout --foreground -s KILL "0.$((RANDOM % 4))$((RANDOM % 9 + 1))" \
		lockmon dump --capture everything --by stack &>/dev/null || true
}

unplug_a_cpu()
{
	echo 0 >/sys/devices/system/cpu/cpu3/online
	sleep 0.5
	echo 1 >/sys/devices/system/cpu/cpu3/online
	sleep 0.5
}

swap_modules()
{
	modprobe -a visitor_x visitor_y
	rmmod visitor_x visitor_y
	sleep 0.2
}

make_waits()
{
	local context

	fix miss count=1000 paths=1000
	fix wait type=rwsem:R count=5
	for context in "${contexts[@]}"; do
		fix wait type=spinlock "interrupt=$context"
	done
	fix spray count=2000
}

# Ten milliseconds make a stall in this capture, so it has many.
look_for_culprits()
{
	lockmon dump --waiting >/dev/null
	lockmon stalls --capture slow -v >/dev/null
	timeout --foreground -s KILL 1 lockmon stalls --capture slow --follow &>/dev/null || true
}

churn_containers()
{
	local each

	for each in 1 2 3 4; do
		in_cgroup /sys/fs/cgroup/pod/$each miss count=10
	done
	rmdir /sys/fs/cgroup/pod{/{1..4},}
}

save_history()
{
	lockmon record --history --history-dir history
	lockmon dump --since 1h --history-dir history >/dev/null
	lockmon dump --format prometheus --by lock,cgroup >/dev/null
}

squeeze_memory()
{
	nice stress-ng --quiet --timeout 5 --vm 1 --vm-bytes 80% --vm-populate 2>/dev/null ||
		(($? == 3))	# it ran out of memory, which is the aim
}

# Waits of the background load can be lost too, and a loss names no lock.
check_audit()
{
	dump --capture audit --by lock
	query 'def audited: rows(.lock == "lockfix_closed" and .type == "semaphore" or
				 .lock == "lockfix_rwsem" and (.type | endswith(":R")) or
				 (.lock | IN("lockfix_" + ("spinlock", "interrupt", "spray"))));
	       {counted: (audited | sum(.count)), lost, made: ([made[] | .count?] | add)}' -c >audit
	holds "round $rounds: $(<audit)" jq -e '.counted <= .made and .made <= .counted + .lost' audit
}

storm()
{
	local each repeaters=()

	modprobe lockmon
	fix reset
	lockmon start audit -L $audited
	lockmon start everything --by $all_dims
	lockmon start smallest -M 64 --by lock,type,stack,task,cgroup
	lockmon start --max-stack 100
	mkdir -p history
	lockmon start family -p $$ -G pod --by process 2>/dev/null
	lockmon start slow --min-wait 1ms -C 0,3 --stall 10ms
	lockmon start holders --by holder -Y mutex,rwsem,rt-mutex
	if has_config FAILSLAB; then
		holds "failed allocations are refused" test "$(starve everything 2>/dev/null)" -gt 0
	fi
	lockmon start eighth
	make_waits

	rm -f over
	repeat taskset -c 1,2 nice -n 19 race mmap 2
	for each in sigaction messages; do
		repeat nice -n 19 race $each 2
	done
	for each in kill_a_reader unplug_a_cpu swap_modules make_waits look_for_culprits \
		churn_containers save_history squeeze_memory; do
		repeat $each
	done
	as_nobody -all badreq "$rounds" 100 denied >/dev/null
	unshare --user --map-root-user --net badreq "$rounds" 100 denied >/dev/null
	bad_requests
	for each in 1 2 3; do
		lockmon stop eighth
		bad_requests
		lockmon start eighth
	done
	sleep 5
	: >over
	for each in "${repeaters[@]}"; do
		wait "$each"
	done
	check_audit
	rmmod lockmon
}

ten_thousand_waiters()
{
	echo 32768 | tee /proc/sys/kernel/{threads-max,pid_max} >/dev/null
	modprobe lockmon
	capture_crowd 'type=rwsem:R count=10000' -L "$(at rwsem)" -Y rwsem,rwlock-rt
	check "10,000 waiters: $(query '"\(.count) counted, \(.lost) lost"')" '.count + .lost == 10000'
	rmmod lockmon
}

contexts=(hardirq)
has_config PREEMPT_RT || contexts+=(softirq)
! has_config X86 || contexts+=(nmi)
if has_config FAILSLAB; then
	mount -t debugfs debugfs /sys/kernel/debug
	echo 0 | tee /sys/kernel/debug/{failslab,fail_page_alloc}/{ignore-gfp-wait,verbose} \
		/sys/kernel/debug/fail_page_alloc/{ignore-gfp-highmem,min-order} >/dev/null
fi
load
ten_thousand_waiters

took=0
while ((rounds == 0 || SECONDS + took / 2 < duration)); do
	rounds=$((rounds + 1))
	took=$SECONDS
	storm
	took=$((SECONDS - took))
	echo "$SECONDS s: $rounds storms, $requests bad requests"
done
