#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lint.sh [PATH]...: lints those files and directories, or the whole project.
# The module and the tool are also compiled strictly if a PATH is part of them.

# shellcheck source=tests/vm/builds.sh
. "$(dirname "$0")/../tests/vm/builds.sh"

MAX_LINES=500
# The newest kernel whose headers Debian's sparse can parse.
SPARSE_KERNEL=6.12

in_parallel()
{
	xargs -r -P "$(nproc)" -n 8 "$@"
}

check_length()
{
	awk -v max=$MAX_LINES 'FNR == max + 1 { print FILENAME ": over " max " lines"; bad = 1 }
		END { exit bad }' "${c_files[@]}" "${shell_files[@]}" /dev/null
}

check_patch()
{
	local scripts

	scripts=$(kernel_scripts)/scripts
	printf '%s\n' "${c_files[@]}" | in_parallel perl "$scripts/checkpatch.pl"
}

check_cppcheck()
{
	local sources

	mapfile -t sources < <(printf '%s\n' "${c_files[@]}" | grep '\.c$')
	((${#sources[@]} == 0)) ||
		cppcheck --quiet "-j$(nproc)" --error-exitcode=1 --inline-suppr --std=c11 \
			--enable=warning,performance,portability --platform=unix64 \
			--suppressions-list=scripts/cppcheck.supp \
			--library=posix,gnu --include=scripts/cppcheck.h -Iinclude -Iuser -Imodule \
			-D_GNU_SOURCE -DLOCKMON_VERSION=\"0\" --template=gcc "${sources[@]}"
}

check_shell()
{
	printf '%s\n' "${shell_files[@]}" | in_parallel shellcheck --format=gcc
}

check_includes()
{
	scripts/check-includes.sh
}

check_module_rules()
{
	scripts/check-module-rules.sh
}

# sparse only warns, so any output is a failure.
check_module()
{
	local name module output

	for name in "${STRICT_KERNELS[@]}"; do
		module=$(tests/vm/build.sh "$name") || return
		scripts/check-probe-imports.sh "${module%/*}/../src" || return
	done
	# This build has all the code of the usual one, and a little more.
	output=$(tests/vm/build.sh $SPARSE_KERNEL lockmon-verify C=2 2>&1) || { echo "$output"; return 1; }
	! grep -E '(warning|error):' <<<"$output" | grep -v /usr/src/linux-headers
}

check_tool()
{
	make -s "-j$(nproc)" -C user "O=$BUILDS/lint" WERROR=1 all sparse
}

paths=()
for path; do
	[[ -e $path ]] || die "no file '$path'"
	paths+=("$(realpath --relative-to="$TOP" "$path")")
done
cd "$TOP"

c_files=()
shell_files=()
checks=(length patch cppcheck shell)
while read -r file; do
	[[ -f $file ]] || continue
	if [[ $file == *.[ch] ]]; then
		c_files+=("$file")
	elif [[ $file == *.sh ]] || grep -qsE -m 1 '^#!.*sh$' <(head -n 1 "$file"); then
		shell_files+=("$file")
	fi
done < <(git ls-files --cached --others --exclude-standard -- "${paths[@]}")

[[ " ${c_files[*]}" != *' module/'* ]] || checks+=(module_rules module)
[[ " ${c_files[*]}" != *' user/'* ]] || checks+=(tool)
[[ ${checks[-1]} == shell ]] || checks+=(includes)

failures=()
for check in "${checks[@]}"; do
	echo "lint: $check"
	"check_$check" || failures+=("$check")
done
((${#failures[@]} == 0)) || die "failed: ${failures[*]}"
