#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The flame graph, with a mouse and keyboard in Chromium.

# shellcheck source=tests/cli/views/lib.sh
. "$(dirname "$0")/views/lib.sh"
# shellcheck source=tests/cli/views/browser.sh
. "$CLI/views/browser.sh"

lockmon dump --format flamegraph -i shop.json >shop.svg
lockmon dump --format flamegraph -i shop.json -Y semaphore >empty.svg
lockmon dump --format flamegraph -i hostile.json --by task,cgroup,stack,holder >hostile.svg
generate 20000 | lockmon dump --format flamegraph -i - >many.svg

check "it refers to nothing outside itself" prints 'http://www.w3.org/2000/svg' \
	grep -Eo '[a-z]+://[^"]*|href|url\(|@import' shop.svg
check "it says when frames are too small to draw" grep -q 'under 0.02% are left out' many.svg

if ! find_browser >/dev/null; then
	skip "the graph works in a browser" "no Chromium"
	exit
fi
start_browser || { cat browser.log; exit 1; }

frames='[...document.querySelectorAll("#frames svg")]'
details='document.getElementById("details").textContent'

# frame NAME: JavaScript for the rectangle of the first frame of that name.
frame()
{
	echo "$frames.find(f => f.querySelector('text').textContent == '$1').querySelector('rect')"
}

# gives VALUE JAVASCRIPT
gives()
{
	evaluate "$2" && diff <(echo "$1") <(echo "$value")
}

# widths NAME...
widths()
{
	local name list=

	for name; do
		list+="$(frame "$name"),"
	done
	echo "[$list].map(rect => Math.round(rect.getBoundingClientRect().width))"
}

visit shop.svg
check "widths follow wait time" gives '[1180,590,177]' "$(widths all main path_openat)"
check "user, kernel and lock frames have different colours" gives 3 \
	"new Set([$(frame main), $(frame path_openat), $(frame 'epmutex (mutex)')].map(
		rect => getComputedStyle(rect).fill)).size"
check "kernel frames stand on user frames" gives entry_SYSCALL_64_after_hwframe \
	"(box => document.elementFromPoint(box.x + 9, box.y - 9).nextSibling.textContent)(
		$(frame mmap).getBoundingClientRect())"
check "loss is shown" gives true 'document.documentElement.textContent.includes("7 waits were lost")'
point_at "$(frame serve)"
check "hovering gives the figures" gives 'serve: 5.00 s in 1000 waits, 50.00%' "$details"
click "$(frame do_syscall_64)"
check "a click zooms" gives '[1180,0,610]' "$(widths all main path_openat)"
click "$(frame path_openat)"
check "and another zooms further" gives '[1180,0]' "$(widths path_openat do_epoll_ctl)"
click 'document.getElementById("reset")'
check "the link zooms out" gives '[590,177]' "$(widths main path_openat)"
click "$(frame main)"
press_key Escape
check "so does Esc" gives '[590,177]' "$(widths main path_openat)"
press_key / SysCall
check "a search marks frames, and counts nested ones once" gives \
	'[4,"\"SysCall\" is in 79.0% of the wait time"]' \
	"[document.querySelectorAll('.found').length, $details]"

visit hostile.svg
markup='</text></svg><script>window.owned=1</script>'
click "$(frame '"onclick="window.owned=1')"
press_key Escape
point_at "$(frame "$markup")"
check "a hostile name is shown as text" gives "$markup: 1.00 s in 1 wait, 5.88%" "$details"
check "hostile names make no markup, run no code and stay apart" gives "[0,1,false,$HOSTILE_NAMES]" \
	"[...['parsererror,b', 'script'].map(tags => document.querySelectorAll(tags).length),
	  'owned' in window, document.querySelectorAll('#frames .holder').length]"

visit empty.svg
check "an empty graph says so" gives 'No time was spent waiting.' "$details"
stop_browser
