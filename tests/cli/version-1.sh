#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every release must read version 1. Never change or remake this snapshot: it
# was recorded in a guest, from the fixture module's waits.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLE=$DATA/version-1.json

check "the file is as it was saved" prints '568423760 8243' cksum <"$SAMPLE"
answers "totals and origin" '[467442653,12,208879177,1,"7.3.8+deb13-cloud-amd64"]' \
	'[.duration_ns, .count, .total_ns, .waiting, .origin.kernel]'
answers "every dimension" \
	'["0xffffffffc02bdd80","fixture_wants_mutex","asker",356,356,"/",3,"keeper",357]' \
	'.rows[0] | [.address, .caller, .task, .tid, .pid, .cgroup, .cpu, .holder, .holder_tid]' \
	-L lockfix_mutex --by address,caller,task,process,cgroup,cpu,holder
answers "every figure" '[264765,3211491,644225,2832031,[[262144,1],[3145728,1]]]' \
	'.rows[0] | [.min_ns, .max_ns, .spin_ns, .sleep_ns, .histogram]' -Y mutex --histogram
answers "the worst wait" '{"task":"asker","tid":356,"time":"2027-01-02T09:20:26.437560Z"}' \
	'.rows[0].worst' -Y mutex
answers "failed waits, by two paths" '[3,3]' '[.rows[].failed]' -Y semaphore --by stack
answers "an interrupt as holder, and a lock's place" '["[hardirq]","cpu 1"]' \
	'.rows[0] | [.holder, .place]' -L hrtimer_bases --by address,holder
answers "a holder's stack" '"fixture_keeps_lock+0xac [lockfix]"' \
	'.rows[0].holder_stack[0]' -Y mutex --by holder-stack
answers "a user stack" \
	'["write+0x16 [libc.so.6]","give_order (tests/guest/progs/order.h:15) [inlined]"]' \
	'.rows[0].user_stack[2:4]' -Y mutex --by user-stack
answers "a wait in progress" '["stuck",147534403,"keeper","D (disk sleep)"]' \
	'.waiters[0] | [.task, .age_ns, .holder, .holder_state]' --waiting
