#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A C++ program without frame pointers, whose short-lived threads contend on
# mmap_lock, is traced from the lock back to each thread's start.
#
# vm-kernels: !arm64 !debug
# vm-suite: newest
# vm-build: tests/user-stacks/programs.mk
# vm-timeout: 120

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

BIN=/usr/local/bin
ROUNDS=4

profile()
{
	dump --by lock,user-stack -L mmap_lock "$@"
}

# traced DESCRIPTION
traced()
{
	local chain='malloc.*\noperator new.*\nshop::Basket::fill .*allocate.cc:.*inlined.*\n'

	chain+='shop::serve_customer .*allocate.cc:.*\n(.*\n)*std::__future_base::_Async_state_impl<.*::_M_run'
	# shellcheck disable=SC2016 # jq's variables
	check "$1: from the allocator to the thread's start" '
		any(.rows[].user_stack | select(any(startswith("malloc")));
		    (.[-1] | test("^libc|clone")) and (join("\n") | test($chain)))' \
		--arg chain "$chain"
	# shellcheck disable=SC2016
	check "$1: 90% unwind to the end" '
		[.rows[] | select(.user_stack | length > 0)] | (map(.count) | add) as $all |
		$all >= 20 and
		(map(select(.user_stack[-1] != "[incomplete]") | .count) | add) >= 0.9 * $all'
}

load

for kind in {ld,lld}-{pie,fixed}; do
	profile -- "allocate-$kind" $ROUNDS
	traced "$kind"
done

mkdir app symfs
cp $BIN/allocate-stripped app/prog
profile -- app/prog $ROUNDS
check "stripped: frames are file and offset" '[.rows[].user_stack[]] |
	any(test("^prog\\+0x")) and all(test("shop::") | not)'
cp $BIN/allocate-stripped.debug symfs/prog.debug
profile --symfs symfs -- app/prog $ROUNDS
traced "stripped, with --symfs"

# Outside the namespace, the path leads to the stripped program.
profile -- unshare --mount --pid --fork bash -c \
	"mount -t tmpfs app app && cp $BIN/allocate-ld-fixed app/prog && app/prog $ROUNDS"
traced "in a namespace"

cp $BIN/allocate-lld-pie doomed
./doomed 1000000 &
await grep -qs libstdc "/proc/$!/maps"
rm doomed
# shellcheck disable=SC2016 # until it has started a few rounds of threads
profile -p $! -- bash -c '
	read -r _ _ _ _ first </proc/loadavg
	until read -r _ _ _ _ last </proc/loadavg && ((last > first + 120)); do sleep 0.1; done'
kill $!
traced "already running, and deleted"
