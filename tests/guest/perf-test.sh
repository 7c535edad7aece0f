#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf's own test of "perf lock contention" passes, unchanged, against lockmon.
#
# vm-kernels: 6.1 6.12
# vm-needs: perf-test
# vm-timeout: 120

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# perf's test skips a case unless its load happens to contend for tasklist_lock
# and in a UNIX socket, so the stand-in for "perf bench" makes sure of both.
mkdir bin
cat >bin/perf <<-END
	#!/bin/bash
	case \$1 in
	lock)	exec lockmon "\${@:2}" ;;
	list)	echo lock:contention_begin ;;
	bench)	lockfix wait type=rwlock:W lock=0x$(address_of tasklist_lock) , \\
			wait type=spinlock , wait lock=mmap_lock && socketwait ;;
	*)	exit 2 ;;
	esac
END
chmod +x bin/perf

status=0
PATH=$PWD/bin:$PATH bash /root/lock_contention.sh &>log || status=$?
cat log
holds "it passes" test $status = 0
lacks "with no case skipped" 'Skip|Fail' log
holds "and every case run" test "$(grep -c '^Testing' log)" = \
	"$(grep -c '^test_[a-z_]*$' /root/lock_contention.sh)"
