#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# User stacks on staged waits: exact totals, every format, and the privileges needed.
#
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

capture --by lock,user-stack -L lockfix_mutex -- lockfix wait count=10 us=2000
check "each of a few waits has its stack" '.count == 10 and all(.rows[].user_stack;
	any(test("^main .*lockfix.c:")) and (.[-1] | test("^_start")))'

capture --by lock,user-stack -L lockfix_closed -- lockfix miss count=50000
check "a flood is sampled, and still counted exactly" '.count == 50000 and
	any(.rows[]; .user_stack == []) and any(.rows[].user_stack[]; test("^main "))'

SECRET=kept-on-the-stack-$RANDOM lockmon record --user-stacks -o saved -L lockfix_mutex \
	-- lockfix wait count=10 us=2000
lacks "a snapshot holds no stack bytes" kept-on-the-stack saved
dump -i saved --by stack
# shellcheck disable=SC2016 # jq's variable
check "one stack runs through the kernel to main" 'all(.rows[].stack; join(" ") |
	test("fixture_wants_mutex.* vfs_write.* main .*_start")) and .count == 10'
lockmon dump -i saved --by stack >table 2>&1
shows "table" 'main .*lockfix.c:' table
shows "the share is stated" '100.0% of the wait time has a user stack' table
lockmon dump -i saved --by stack --format csv >rows
shows "csv" 'fixture_wants_mutex.*main ' rows
lockmon dump -i saved --format folded >lines
shows "folded" '_start.*;main.*;vfs_write.*;fixture_wants_mutex' lines
lockmon dump -i saved --format flamegraph >flames
shows "flame graph" '_start' flames
lockmon dump -i saved --format pprof | zcat >profile
shows "pprof" 'lockfix\.c' profile

refused CAP_SYS_PTRACE as_nobody "+$PERFMON" lockmon dump --user-stacks -a -- true
refused 'user.stack' lockmon start --by user-stack
refused 'missing.*No such file' lockmon dump --user-stacks --symfs missing -- true

stall holder hold
dump --by user-stack -L lockfix_mutex -- bash -c 'lockfix take & lockfix await count=2'
check "a wait that is not over has its stack" '.waiting == 1 and
	all(.rows[].user_stack; any(test("^main ")))'
release
