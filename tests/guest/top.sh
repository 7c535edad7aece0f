#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lockmon top against the running kernel, in tmux.
#
# vm-kernels: 6.12
# vm-packages: tmux libc-bin

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-screen.sh
. "$GUEST/lib-screen.sh"

load

stall early hold lock=a
stall victim take lock=a
open_screen 'lockmon top -I 0.3 --by holder'
holds "a task that was stuck beforehand is shown" sees 'stuck now. Culprit: early.*>[0-9.]+ m?s victim'
release

open_screen 'lockmon top -I 0.3 -L lockfix_mutex,lockfix_rwsem'
in_tmux resize-window -x 100
holds "a quiet host is said to be so" sees 'Nobody waited'

stall $'\e]2;owned\a' hold
stall $'<b>\xff\n' take
holds "a wait in progress shows, with its holder, and hostile names are inert" sees \
	'Waiting now: 1, oldest.*<b>\\xff\\x0a \([0-9]+\) lockfix_mutex \\x1b\]2;owned\\x07'
holds "it fills each interval, and is not counted again" sees \
	'Each second: (9[0-9.]{5} ms|1\.0[0-9] s) in 0 waits'
holds "the lock opens to its caller" pressing Enter 'lock lockfix_mutex\|.*fixture_wants_mutex'
holds "and to its holder" pressing 'Tab Tab' 'holder type\|[^|]*\\x1b\]2;owned'

holds "p pauses" pressing p PAUSED
paused=$(screen_text)
release
lockmon dump -d 1 >/dev/null
holds "a paused screen stands still" test "$(screen_text)" = "$paused"
holds "p goes on, to intervals without that wait" pressing p 'No waits in this interval'

lockfix wait type=rwsem:W count=100000 us=5000 holder=keeper &
holds "finished waits show as rates" pressing BSpace \
	'type\|[0-9.]+ ms [1-9][^|]* lockfix_rwsem rwsem:W\|'
kill $!
press C-c
holds "Ctrl-C restores the terminal" restored 0
holds "and ends the capture" test "$(lockmon status --format json | jq '.captures | length')" = 0

lockmon start
stall keeper hold
stall early take
open_screen 'lockmon top -I 0.3'
holds "the default capture is used, so that older waits show" sees 'of default.*early.*keeper'
holds "it says what that capture lacks" pressing '/ lockfix Enter Enter Tab Tab' '--by holder'
release
# A read that is under way holds the module.
await rmmod lockmon
holds "a dead module is reported on the screen" sees 'STOPPED: .*module'
holds "where keys still work" pressing '?' 'STOPPED.*Enter open a row'
press C-c
holds "and again at the end" sees 'lockmon: .*module'
holds "which is a failure" restored 1

mv "$(modinfo -n lockmon)" lockmon.ko
open_screen 'lockmon top'
holds "with no module there is an error and no screen" restored 1
mv lockmon.ko "/lib/modules/$(uname -r)/extra/"
close_screens
