#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "lockmon contention" on a live kernel, read as a script for perf would read it.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
type=$(type_of rwsem:R)
time='[0-9. ]{9} (ns|us|ms|s )'
waits=(-b -L "$(at rwsem)" -Y "$type" -- lockfix -n reader wait type=rwsem:R count=4 paths=2)

# con ARGUMENT...: the report goes to the file "report".
con()
{
	lockmon con "$@" "${waits[@]}" >stdout 2>report
}

con
holds "nothing goes to stdout" test ! -s stdout
shows "the header" '^ contended   total wait     max wait     avg wait         type   caller$' report
holds "a row for each stack, under the true caller" test 2 = \
	"$(grep -Ec "^ {9}2 $time $time $time +$type   fixture_wants_rwsem_r\+0x[0-9a-f]+\$" report)"
con -t -q
shows "-t" "^ {9}4 $time $time $time +[0-9]+   reader\$" report
con -l
shows "-l" " $(address_of lockfix_rwsem)   lockfix_rwsem \(${type%:*}\)\$" report
con -v -E 1
shows "-v" $'^\t\t\t0x[0-9a-f]+  fixture_path_[01]\\+0x' report
fix reset
con -l -x , -F contended,wait_total
IFS=', ' read -r count total _ < <(grep -v '^#' report)
holds "-x has the fixture's figures" jq -e --argjson n "$count" --argjson ns "$total" \
	'.["rwsem:R"] | .count == $n and .least <= $ns and $ns <= .most' /proc/lockfix

is_capturing()
{
	[[ $(lockmon status --format json | jq '.captures | length') == 1 ]]
}

lockmon con -ab -L "$(at closed)" -x , -F contended -k contended 2>report &
await is_capturing
fix miss count=6
kill -TERM $!
wait $!
shows "with no command it runs until a signal" '^6, semaphore, ' report
