# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the command-line tests share. Each runs in an empty directory, needs
# neither root nor the module, and prints TAP. $LOCKMON is the tool.

set -u -o pipefail

CLI=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
DATA=$CLI/data
# A snapshot written for these tests, with round figures.
SAMPLE=$DATA/sample.json
: "${LOCKMON:=$CLI/../../user/build/lockmon}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1

lockmon()
{
	"$LOCKMON" "$@"
}

# check NAME COMMAND...: COMMAND must succeed.
check()
{
	if "${@:2}" >"$scratch/.evidence" 2>&1; then
		echo "ok - $1"
	else
		echo "not ok - $1"
		head -n 30 "$scratch/.evidence" | cut -c 1-300 | cat -v | sed 's/^/# /'
	fi
}

# skip NAME WHY
skip()
{
	echo "ok - $1 # SKIP $2"
}

# prints TEXT COMMAND...: COMMAND must succeed, with just TEXT on its two streams.
prints()
{
	local output

	output=$("${@:2}" 2>&1) || { echo "failed: $output"; return 1; }
	diff <(echo "$1") <(echo "$output")
}

# refuses REGEX ARGUMENT...: lockmon must say REGEX on stderr, and exit with 1 or 2.
refuses()
{
	local output status

	output=$(lockmon "${@:2}" 2>&1 >/dev/null)
	status=$?
	echo "status $status: $output"
	((status == 1 || status == 2)) && grep -Eq -- "$1" <<<"$output"
}

# query JQ ARGUMENT...: prints from dump's JSON, on one line.
query()
{
	lockmon dump --format json "${@:2}" | jq -c "$1"
}

# answers NAME JSON JQ ARGUMENT...: a check of that query on the sample.
answers()
{
	check "$1" prints "$2" query "$3" -i "$SAMPLE" "${@:4}"
}

# generate ROWS [NAME=VALUE]...: prints a large snapshot; see generate.awk.
generate()
{
	local each settings=(-v "rows=$1")

	for each in "${@:2}"; do
		settings+=(-v "$each")
	done
	awk "${settings[@]}" -f "$CLI/generate.awk"
}
