#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Checks two rules of the module's source: only compat/ uses the preprocessor to tell
# kernels apart, and the comment at the top of each header says in which context it runs.

set -euo pipefail
cd "$(dirname "$0")/.."

# Outside compat/, the only conditional is a header's own include guard.
find module -name '*.[ch]' ! -name '*.tried.*' ! -name '*.mod.c' -exec awk '
function finish() {
	if (header && !has_context)
		complain(header ": the first comment does not say in which context this runs")
}
function complain(message) {
	print message
	bad = 1
}
FNR == 1 {
	finish()
	header = FILENAME ~ /\.h$/ ? FILENAME : ""
	has_context = guarded = 0
	top = ""
}
header && !guarded {
	sub(/^ \* /, "")
	top = top " " $0
	has_context = top ~ /([Pp]robe|[Pp]rocess|[Aa]ny) context/
}
header && !guarded && /^#ifndef LM_[A-Z0-9_]*_H$/ {
	guarded = 1
	next
}
/^[ \t]*#[ \t]*(el)?if/ && FILENAME !~ /^module\/compat\// {
	complain(FILENAME ":" FNR ": move this conditional to compat/, or test it in C")
}
END {
	finish()
	exit bad
}' {} +
