#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A terminal shows progress during a capture, and a pipe does not.
#
# vm-kernels: 6.1 6.12
# vm-packages: bsdutils

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

mkfifo keys
script -qefc 'lockmon dump -d 600 -L lockfix_closed' screen <keys >/dev/null &
exec 3>keys
await grep -qs $'\r[^\r]*[0-9]' screen
fix miss count=3
printf '\003' >&3
wait $! || true
shows "Ctrl-C at the terminal prints the report" 'fixture_wants_no_delay' screen

lockmon dump -d 1.2 &>piped
lacks "a pipe gets no progress" $'[\r\e]' piped
