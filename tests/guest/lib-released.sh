# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Compares the names in the tool's output with those that version 0.1.0 printed,
# which are in released-names.txt. Used in guests and on the host.

RELEASED_NAMES=$(dirname "${BASH_SOURCE[0]}")/released-names.txt

# names_json FILE: the path of every key, such as "rows[].worst.tid".
names_json()
{
	jq -r 'paths | select(last | type == "string") |
		map(if type == "number" then "[]" else "." + . end) | add[1:]' "$1"
}

# names_csv FILE: the headings.
names_csv()
{
	head -n 1 "$1" | tr -d '\r' | tr , '\n'
}

# names_metrics FILE: each metric's type, its series, and their labels.
names_metrics()
{
	sed -E 's/^# TYPE ([^ ]+) /\1:/; /^#/d; s/="([^"\\]|\\.)*"//g; s/ .*//' "$1" |
		awk -F '[{},]' '{ print $1; for (i = 2; i < NF; i++) print $1 "{" $i "}" }'
}

# keeps_names LIST json|csv|metrics FILE
# FILE must have every name in that list of released-names.txt. It may have more.
keeps_names()
{
	"names_$2" "$3" | sort -u >"$1.names" || return
	awk -v list="$1" '
		FILENAME == ARGV[1] { printed[$0]; next }
		$1 == list {
			listed++
			for (i = 2; i <= NF; i++)
				if (!($i in printed)) { print "no longer printed: " $i; gone++ }
		}
		END { exit gone || !listed }' "$1.names" "$RELEASED_NAMES"
}
