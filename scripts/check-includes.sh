#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Checks that includes run one way. NAME.c and NAME.h are one unit; no unit may
# come back to itself, and a directory may use only those in lower layers.

set -euo pipefail
cd "$(dirname "$0")/.."

# Prints "FILE HEADER" for each include of one of the project's own headers.
list_includes()
{
	local file header candidate

	grep -r --include='*.[ch]' -o '^#include "[^"]*' module user |
		while IFS=':"' read -r file _ header; do
		header=${header/.tried./.try.}
		for candidate in "${file%/*}/$header" "${file%%/*}/$header"; do
			if [[ -f $candidate ]]; then
				echo "$file $(realpath --relative-to=. "$candidate")"
				break
			fi
		done
	done
}

includes=$(list_includes)

awk '
function directory(path, parts) {
	return split(path, parts, "/") > 2 ? parts[2] : "main"
}
BEGIN {
	layer["main"] = 7
	layer["cmd"] = 6
	layer["query"] = 5
	layer["doctor"] = layer["top"] = layer["snapshot"] = 4
	layer["kernel"] = layer["sym"] = layer["ustack"] = layer["format"] = 3
	layer["model"] = 2
	layer["util"] = 1
}
$1 ~ /^user/ {
	from = directory($1)
	to = directory($2)
	if (!(from in layer) || !(to in layer) || (from != to && layer[from] <= layer[to])) {
		print $1 " may not include " $2
		bad = 1
	}
}
END { exit bad }' <<<"$includes"

awk '
function directory(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}
BEGIN {
	n = split("/compat /util /probe/naming /probe /probe/handler /naming /control /source" \
		  " /scan /capture /netlink", lowest_first, " ")
	for (i = 1; i <= n; i++)
		layer["module" lowest_first[i]] = i
	layer["module"] = n + 1
}
$1 ~ /^module/ {
	from = directory($1)
	to = directory($2)
	if (!(from in layer) || !(to in layer) || layer[from] < layer[to] ||
	    (from ~ /probe/ && $2 == "module/util/memory.h")) {
		print $1 " may not include " $2
		bad = 1
	}
}
END { exit bad }' <<<"$includes"

sed -E 's/\.[ch]\b//g' <<<"$includes" | tsort >/dev/null
