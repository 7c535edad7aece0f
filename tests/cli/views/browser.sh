# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Drives a headless Chromium over its debugging pipe, with real input events.
# Works in the current directory.

find_browser()
{
	command -v chromium-headless-shell || command -v chromium || command -v google-chrome
}

# send METHOD PARAMS_JQ [JQ_ARGUMENT]...
send()
{
	message_id=$((message_id + 1))
	jq -cjn --arg session "$session" "${@:3}" "{id: $message_id, method: \"$1\", params: ($2)} +
		if \$session == \"\" then {} else {sessionId: \$session} end" >&"$to_browser"
	printf '\0' >&"$to_browser"
}

# receive PREFIX: sets "reply" to the next message that starts so.
receive()
{
	while IFS= read -r -d '' -t 60 -u "$from_browser" reply; do
		[[ $reply != "$1"* ]] || return 0
	done
	return 1
}

call()
{
	send "$@" && receive "{\"id\":$message_id,\"result\""
}

start_browser()
{
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		     --disable-background-networking --disable-component-update
		     '--window-size=1200,500' --user-data-dir=profile --remote-debugging-pipe)

	((EUID != 0)) || flags+=(--no-sandbox)
	mkfifo commands replies
	"$(find_browser)" "${flags[@]}" about:blank 3<commands 4>replies &>browser.log &
	browser=$!
	exec {to_browser}>commands {from_browser}<replies
	message_id=0
	session=
	call Target.createTarget '{url: "about:blank"}' &&
		call Target.attachToTarget "{targetId: $(jq .result.targetId <<<"$reply"), flatten: true}" &&
		session=$(jq -r .result.sessionId <<<"$reply") &&
		call Page.enable '{}'
}

stop_browser()
{
	session=
	send Browser.close '{}'
	wait "$browser"
}

# shellcheck disable=SC2016 # jq expands these
visit()
{
	send Page.navigate '{url: $url}' --arg url "file://$PWD/$1" &&
		receive '{"method":"Page.loadEventFired"'
}

# evaluate JAVASCRIPT: sets "value".
# shellcheck disable=SC2016 # jq expands these
evaluate()
{
	call Runtime.evaluate '{expression: $code, returnByValue: true}' --arg code "$1" &&
		value=$(jq -cr '.result | .exceptionDetails // .result.value' <<<"$reply")
}

# point_at JAVASCRIPT: moves the mouse to the middle of that element.
point_at()
{
	evaluate "(box => ({x: box.x + box.width / 2, y: box.y + box.height / 2}))(
		($1).getBoundingClientRect())" &&
		pointer=$value &&
		call Input.dispatchMouseEvent "$pointer + {type: \"mouseMoved\"}"
}

click()
{
	local type

	point_at "$1" || return
	for type in mousePressed mouseReleased; do
		call Input.dispatchMouseEvent \
			"$pointer + {type: \"$type\", button: \"left\", clickCount: 1}" || return
	done
}

# press_key KEY [ANSWER]: with ANSWER, the key must bring up a prompt.
# shellcheck disable=SC2016 # jq expands these
press_key()
{
	if (($# == 1)); then
		call Input.dispatchKeyEvent "{type: \"keyDown\", key: \"$1\"}"
	else
		send Input.dispatchKeyEvent "{type: \"keyDown\", key: \"$1\"}" &&
			receive '{"method":"Page.javascriptDialogOpening"' &&
			call Page.handleJavaScriptDialog '{accept: true, promptText: $text}' \
				--arg text "$2"
	fi
}

screenshot()
{
	call Page.captureScreenshot '{}' && jq -r .result.data <<<"$reply" | base64 -d >"$1"
}
