#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: kernel-features.sh SOURCE OUTPUT COMPILER [FLAG...]
#
# Copies SOURCE, a *.try.c or *.try.h file, to OUTPUT without the parts that do
# not compile against the target kernel's headers. Kbuild runs it with the
# target's compiler and flags. Two kinds of part are optional:
#
#  - A line that is one call of an upper-case macro is left out.
#  - The body of a function is replaced with "return 0;".
#
# Each "FEATURE(NAME, ...);" line that is left becomes "#define LM_HAVE_NAME 1".
#
# Reading the headers takes far longer than any one part, so the whole file is
# compiled at once, and the line numbers in the errors say what to leave out.
# That is repeated until the file compiles. Any other error fails the build, so
# that a broken toolchain is not mistaken for a kernel with no features.
set -eu

source=$1
output=$2
shift 2

# Prints the source without the optional parts at the line numbers in $1.
without()
{
	awk -v failed=" $1 " -v source="$source" '
	NR == 1		{ print "#line 1 \"" source "\"" }
			{ bad = index(failed, " " NR " ") }
	/^[{]$/		{ in_body = 1; body = ""; bad_body = 0 }
	in_body		{ body = body $0 "\n"; bad_body += bad }
	in_body && /^[}]$/ {
		if (bad_body)
			body = "{ return 0; } /* did not compile */\n#line " NR + 1 "\n"
		printf "%s", body
		in_body = 0
		next
	}
	in_body		{ next }
	bad && /^\t?[A-Z_]+[(].*[)][,;]$/ { $0 = "/* did not compile */" }
			{ print }' "$source"
}

# Reads a compiler's messages, and prints the source's lines that have errors.
# For an error inside a macro, gcc gives the line that used it only in a note.
lines_with_errors()
{
	awk -v prefix="$source:" '
	/error: /	{ in_error = 1 }
	/warning: /	{ in_error = 0 }
	in_error && /error: |in expansion of macro/ && (at = index($0, prefix)) {
		printf "%d ", substr($0, at + length(prefix))
	}'
}

compile()
{
	LC_ALL=C "$@" -DLM_TRIAL -DKBUILD_MODNAME='"lockmon"' -DKBUILD_BASENAME='"trial"' \
		-Wno-unused-function -fsyntax-only -x c -
}

failed=
program=$(without '')
until messages=$(printf '%s\n' "$program" | compile "$@" 2>&1); do
	failed="$failed $(printf '%s\n' "$messages" | lines_with_errors)"
	before=$program
	program=$(without "$failed")
	if [ "$program" = "$before" ]; then
		printf '%s\n' "$messages" >&2
		echo "lockmon: $1 cannot compile against this kernel's headers" >&2
		exit 1
	fi
done
mkdir -p "${output%/*}"
printf '%s\n' "$program" | sed 's/^FEATURE(\([A-Z_]*\),.*/#define LM_HAVE_\1 1/' >"$output"
