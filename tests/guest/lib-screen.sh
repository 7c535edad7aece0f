# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Drives a full-screen program in a private tmux, whose files are in the current
# directory. For guests and for the host.

in_tmux()
{
	LC_ALL=C.UTF-8 SHELL=/bin/bash tmux -u -f /dev/null -S tmux.socket "$@"
}

# open_screen COMMAND: runs it in 80x24. Its shell then says how it ended, and
# whether the terminal's modes are as they were. "program.pid" has its id.
open_screen()
{
	cat >session.sh <<-EOF
	trap : INT QUIT
	echo 'earlier text'
	modes=\$(stty -g)
	(echo \$BASHPID >program.pid; exec env $1)
	status=\$?
	[[ \$(stty -g) == "\$modes" ]] && modes=kept || modes=changed
	echo "ended with \$status, modes \$modes"
	read -r
	EOF
	screens=$((${screens:-0} + 1))
	in_tmux new-session -d -s "s$screens" -x 80 -y 24 -c "$PWD" 'exec bash session.sh'
	((screens == 1)) || in_tmux kill-session -t "s$((screens - 1))"
}

close_screens()
{
	[[ ! -S tmux.socket ]] || in_tmux kill-server
}

press()
{
	in_tmux send-keys -- "$@"
}

# The screen as one line: blanks squeezed and trimmed, and '|' around each line.
screen_text()
{
	in_tmux capture-pane -p "$@" | sed -E 's/ +/ /g; s/^ //; s/ $//; 1s/^/|/' | tr '\n' '|'
}

# sees REGEX [CAPTURE_FLAG]: waits until screen_text matches.
sees()
{
	local deadline=$((SECONDS + 20))

	until [[ $(screen_text "${@:2}") =~ $1 ]]; do
		if ((SECONDS > deadline)); then
			in_tmux capture-pane -p | grep .
			return 1
		fi
		sleep 0.03
	done
}

# pressing KEYS REGEX: KEYS are words for tmux's send-keys.
pressing()
{
	local keys

	read -ra keys <<<"$1"
	press "${keys[@]}" && sees "$2"
}

# restored STATUS: the program is over, and has left the terminal as it found it.
restored()
{
	local flags='#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}'

	sees "^\|earlier text\|.*ended with $1, modes kept" &&
		[[ $(in_tmux display-message -p "$flags") == 010 ]]
}
