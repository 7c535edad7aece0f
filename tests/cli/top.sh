#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lockmon top on saved snapshots, in tmux. tests/guest/top.sh has it live.

# shellcheck source=tests/cli/views/lib.sh
. "$(dirname "$0")/views/lib.sh"
# shellcheck source=tests/guest/lib-screen.sh
. "$CLI/../guest/lib-screen.sh"

if refuses 'without ncurses' top -i shop.json >/dev/null; then
	skip "top" "built without ncurses"
	exit
fi
check "a pipe is refused" refuses 'needs a terminal' top -i shop.json
check "a command is refused" refuses 'runs no command' top -- true
if ! command -v tmux >/dev/null; then
	skip "top in a terminal" "no tmux"
	exit
fi
trap 'close_screens; rm -rf "$scratch"' EXIT
unset NO_COLOR
top="'$LOCKMON' top"
colour=$'\e\\[([0-9]+;)*[34][0-7]m'

resized()
{
	in_tmux resize-window -x "$1" -y "$2" && sees "$3"
}

lacks()
{
	! [[ $(screen_text "${@:2}") =~ $1 ]]
}

open_screen "$top -i shop.json"
check "80x24 has the summary, loss, rates, waiters and keys" sees \
	'Each second: 1.00 s in 321 waits Waiting now: 1, oldest 500.00 ms'\
'\|1 stuck now. Culprit: backup \(400\)[^|]*\|7 waits were lost.*'\
'\|800.00 ms 310 .* mmap_lock rwsem\|150.00 ms 1.1 .* inode.i_rwsem rwsem:W\|.*'\
'\|500.00 ms db \(200\) inode.i_rwsem backup \(400\) open_last_lookups\|Enter open.*q quit\|$'
check "it has colour" sees "$colour" -e
check "s sorts by the next column" pressing s 'mmap_lock.*epmutex.*inode.i_rwsem rwsem'
check "S sorts by the one before" pressing S 'mmap_lock.*inode.i_rwsem rwsem.*epmutex'
check "g groups by caller" pressing g 'caller type\|600.00 ms [^|]* vm_mmap_pgoff'
check "and by process" pressing g 'process type\|700.00 ms [^|]* web \(100\)'
check "a process opens to its locks" pressing Enter '\|process web \(100\)\|.*vm_mmap_pgoff mmap_lock'
check "Esc goes back" pressing Escape 'process type\|700.00 ms'
check "G groups as before" pressing 'G G' 'lock type\|800.00 ms'
check "/ filters as you type, in any case" pressing '/ EPq BSpace' \
	'lock type\|40.00 ms [^|]*epmutex mutex\|\|.*Filter: EP_'
check "Enter keeps the filter" pressing Enter 'Filter: EP \(1 of 4 rows\)'
check "a filter may match nothing" pressing '/ z Enter Enter' 'Nothing matches'
check "Esc clears it" pressing Escape 'mmap_lock.*epmutex.*Enter open'
check "Enter opens a lock to its callers" pressing Enter \
	'\|lock mmap_lock\|.*\|600.00 ms [^|]* vm_mmap_pgoff rwsem:W\|200.00 ms [^|]*_addr_fault'
check "its stacks run on into user space" pressing Tab \
	'vm_mmap_pgoff\+0x10 rwsem:W\|ksys_mmap_pgoff.*_hwframe\+0x10\|mmap \[shop\]\|.*\|main'
check "they scroll as far as the end" pressing End '_hwframe\+0x10\|Tab next'
check "and back from there" pressing Up 'do_syscall_64\+0x10\|Tab next'
check "its holders" pressing Right '\|600.00 ms [^|]* indexer \(300\) rwsem:W\|200.00 ms [^|]* web'
check "its wait lengths" pressing Tab '1.05 ms 900 81.8% \|#{32}'
check "Down picks another lock" pressing 'BSpace Down Enter' '\|lock inode.i_rwsem\|.*open_last'
check "w lists the waiters" pressing w '\|\|waited task lock holder caller\|500.00 ms db.*Esc back'
check "? explains" pressing '?' 'Enter open a row'
press '?'
check "a wider terminal has more columns" resized 130 30 'share avg p99 max waiting lock type'
check "a narrow one has fewer" resized 50 14 '\|total/s count/s max lock type\|'
check "a tiny one does no harm" resized 4 2 '^\|loc~\|'
press Enter Tab End w End w PageDown
check "and it all comes back" resized 80 24 'mmap_lock rwsem.*q quit'
press q
check "q restores the terminal" restored 0

for signal in INT TERM HUP QUIT; do
	open_screen "$top -i shop.json"
	sees 'q quit' && kill -"$signal" "$(<program.pid)"
	check "so does SIG$signal" restored 0
done

open_screen "NO_COLOR=1 $top -i shop.json -Y mutex --by caller,cgroup -k count"
check "flags choose the first view" sees 'caller cgroup type\|[^|]* do_epoll_ctl /db mutex\|[^|]*other'
check "NO_COLOR takes the colour away" lacks "$colour" -e
check "but leaves the selection to be seen" sees $'\e\\[(0;)?7m[^|]*do_epoll_ctl' -e

# Two locks that have given up their addresses.
from_snapshots 'snapshot(1; [mapping + waits([[2, 1e6]]), polling + waits([[1, 1e6]]) |
	.detail = "lock"]; []) | .dimensions += ["address"]' >coarse.json
open_screen "$top -i coarse.json --by address"
sees 'q quit'
check "by address, a row opens to its own lock" pressing 'Down Enter' \
	'\|Each second: 1.00 ms in [^|]*\|callers[^|]*\|[^|]*\|[^|]* mutex\|\|'
check "and the filter sees the locks' names" pressing 'BSpace / epm Enter' '1 of 2 rows'

generate 1000 >many.json
open_screen "$top -i many.json --by stack,lock"
sees 'q quit'
first=$(screen_text)
check "a long list scrolls to its end" pressing 'End Enter' \
	"$(query '.rows[-1].lock' -i many.json --by stack,lock | tr -d '"' | sed 's/[+?]/./g')\|Each"
press BSpace Home
sees 'Enter open'
check "and back" prints "$first" screen_text

for locale in C.UTF-8 C; do
	open_screen "LC_ALL=$locale $top -i hostile.json --by task"
	check "hostile names are inert text, a line each, in locale $locale" sees \
		'^\|lockmon top.*task type\|([^|]* rwsem:W\|){'"$HOSTILE_NAMES"'}.*q quit'
	check "escapes are spelled out" sees '\\x1b\]2;owned\\x07 \(1\).*%s%n%x'
	check "in stacks too" pressing '/ ]2 Enter Enter Tab' '\|\\x1b\]2;owned\\x07 \[shop\]\|'
	check "and none reached the terminal" prints 0 \
		in_tmux display-message -p '#{m:*owned*,#{pane_title}}'
done

open_screen "LC_ALL=C.UTF-8 $top -i hostile.json --by task,cgroup"
pressing '/ 日 Enter' '1 of' >/dev/null
check "a name is cut between wide characters" resized 51 9 ' 日本~ /日~ rws~\|'

open_screen "$top -i shop.json --by cpu"
check "a bad view is an error that stays to be read" sees 'lockmon: .*cpu.*ended with 1, modes kept'
for terminal in dumb no-such; do
	open_screen "TERM=$terminal $top -i shop.json"
	check "TERM=$terminal is refused" sees "type '$terminal'.*ended with 1, modes kept"
done
