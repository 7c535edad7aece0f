#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# check-probe-imports.sh TREE: checks the objects in TREE/module/probe, a built tree.
#
# A probe must not lock, allocate, print or wake a task. So its code may use only
# itself and the kernel symbols in scripts/probe-imports, which do none of those.

set -euo pipefail

allowed=$(dirname "$0")/probe-imports
mapfile -t objects < <(cd "$1" && grep -o 'module/probe/[^ ]*\.o' lockmon.mod)
((${#objects[@]})) || { echo "no probe objects in $1" >&2; exit 1; }

(cd "$1" && nm -A -g "${objects[@]}") | awk '
NR == FNR {
	if (NF && $1 !~ /^#/)
		only_in["^(" $1 ")$"] = $2
	next
}
$2 == "U"	{ uses[$1 " " $3]; next }
		{ defined[$3] }
END {
	for (use in uses) {
		split(use, words, " ")
		good = words[2] in defined
		for (pattern in only_in)
			if (words[2] ~ pattern && index(words[1], only_in[pattern] ":"))
				good = 1
		if (!good) {
			print words[1] " a probe may not use " words[2]
			bad = 1
		}
	}
	exit bad
}' "$allowed" -
