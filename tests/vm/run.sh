#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs scenarios in QEMU guests. docs/testing.md has the details.

# shellcheck disable=SC2031 # the subshells of other files have variables of their own
# shellcheck source=tests/vm/guest.sh
. "$(dirname "$0")/guest.sh"

usage()
{
	cat <<-EOF
	usage: run.sh KERNEL [OPTION]... [SCENARIO]...

	KERNEL is 5.10, 6.1, 6.12, newest, rt, arm64, debug, clang, fp or kcsan; or tree,
	for the one that was built in \$KERNEL_TREE. A SCENARIO is a name from
	tests/guest or a path. From a directory, by default tests/guest, those that
	suit the kernel run.

	  --script FILE      run FILE and show its output; - is stdin
	  --all              include scenarios that "vm-suite" leaves out
	  --unless KERNELS   leave out those that "make test" runs on one of these
	  --verbose          show the output of scenarios that pass
	  --quiet            show that output, and no verdict unless it is a failure
	  --no-build         use the last build that succeeded
	  --without PART     leave out module, tool, fixtures or progs
	  --out DIR          receive the guest's /out and its console log

	A scenario sets these with a comment, "# vm-NAME: VALUE". Options win.

	  --timeout SECONDS  for each scenario (60; three times that on debug and arm64)
	  --cpus N           QEMU's -smp (4)
	  --memory MIB       (1536)
	  --hypervisor yes   show the hypervisor bit
	  --icount yes       one nanosecond for each instruction
	  --parallel no      emulated CPUs take turns, so hot code can be patched
	  --cmdline WORDS    kernel parameters; NAME=VALUE reaches the environment
	  --needs PARTS      verify, perf, perf-test, bench
	  --build MAKEFILES  put what they make in bin/ on the PATH
	  --packages NAMES   Debian packages
	  --modules NAMES    modules of the stock kernel
	  --files PATHS      host files, directories or programs, each FROM[:TO]
	  --qemu WORDS       more arguments for QEMU
	  --allow-log REGEX  kernel warnings that are expected
	EOF
}

# run_boot FILE...
run_boot()
{
	plan_boot "$name" "$work" "$@"
	make_initramfs "$name" "$work"
	run_guest "$name" "$work" || true
	record_verdicts "$name" "$work" "$@"
	cp "$work/console" "$BUILDS/console-$name.log"
	if [[ -n $out ]]; then
		mkdir -p "$out"
		cat "$work/console" >>"$out/console.log"
		[[ ! -f $work/files ]] || base64 -d "$work/files" | tar -xzm -C "$out"
	fi
}

find_scenario()
{
	local file

	for file in "$TOP/tests/guest/$1.sh" "$1"; do
		[[ ! -f $file ]] || { realpath "$file"; return; }
	done
	die "no scenario '$1'"
}

if [[ ${1:---help} == -* ]]; then
	usage
	[[ ${1:-} == --help ]]
	exit
fi
name=$1
shift
kernel "$name" >/dev/null
work=$(mktemp -d "$CACHE/run.XXXXXX")
trap 'rm -rf "$work"' EXIT

files=()
directories=()
out=
all=no
others=()
while (($#)); do
	case $1 in
	--help)		usage; exit ;;
	--all)		all=yes ;;
	--verbose | -v)	options[verbose]=yes ;;
	--quiet)	options[verbose]=yes options[quiet]=yes ;;
	--no-build)	NO_BUILD=yes ;;
	--*)
		(($# > 1)) || die "$1 needs a value"
		if [[ $1 == --out ]]; then
			out=$2
		elif [[ $1 == --unless ]]; then
			read -ra others <<<"$2"
		elif [[ $1 == --script ]]; then
			options[verbose]=yes
			[[ $2 != - ]] || cat >"$work/script.sh"
			files+=("$(find_scenario "${2/#-/$work/script.sh}")")
		elif is_list "${1#--}"; then
			options[${1#--}]+=" $2"
		else
			options[${1#--}]=$2
		fi
		shift ;;
	*)
		if [[ $1 == */* && -d $1 ]]; then
			directories+=("$(realpath "$1")")
		else
			files+=("$(find_scenario "$1")")
		fi ;;
	esac
	shift
done

((${#files[@]} + ${#directories[@]})) || directories=("$TOP/tests/guest")
for directory in "${directories[@]}"; do
	for file in "$directory"/*.sh; do
		read_scenario "$name" "$file"
		if [[ ${file##*/} != lib*.sh ]] && suits_kernel "$name" &&
		   { [[ $all == yes ]] || is_routine "$name"; } && ! runs_on_any "${others[@]}"; then
			files+=("$file")
		fi
	done
done
((${#files[@]})) || die "no scenario suits $name"

declare -A boots
machines=()
for file in "${files[@]}"; do
	read_scenario "$name" "$file"
	machine=$(machine_of "$file")
	[[ -v boots[$machine] ]] || machines+=("$machine")
	boots[$machine]+=$file$'\n'
done
for machine in "${machines[@]}"; do
	mapfile -t files <<<"${boots[$machine]%$'\n'}"
	run_boot "${files[@]}"
done

summarise "$work"
