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

	KERNEL is 5.10, 6.1, 6.12, newest, rt, arm64, debug or clang. A SCENARIO is a
	name from tests/guest or a path. From a directory, by default tests/guest,
	those that suit the kernel run.

	  --script FILE      run FILE and show its output; - is stdin
	  --all              include scenarios marked "vm-suite: all"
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
	  --cmdline WORDS    kernel parameters; NAME=VALUE reaches the environment
	  --needs PARTS      verify, perf, perf-test, bench
	  --packages NAMES   Debian packages
	  --modules NAMES    modules of the stock kernel
	  --files PATHS      host files, directories or programs, each FROM[:TO]
	  --qemu WORDS       more arguments for QEMU
	  --allow-log REGEX  kernel warnings that are expected
	EOF
}

declare -A defaults=(
	[timeout]=60 [cpus]=4 [memory]=1536 [hypervisor]=no [icount]=no [cmdline]=''
	[needs]='module tool fixtures progs' [packages]='' [modules]='' [files]=''
	[qemu]='' [allow-log]='' [without]='' [verbose]=no [quiet]=no
	[kernels]='' [suite]=ci [alone]=no
)
declare -A options scenario
# Scenarios share a boot if they agree on these.
MACHINE_KEYS=(cpus memory hypervisor icount cmdline qemu)
# These only add to a guest, so a shared boot has all that its scenarios name.
LIST_KEYS=(needs packages modules files without)

# set_key KEY VALUE: in "scenario".
set_key()
{
	[[ -v defaults[$1] ]] || die "no setting '$1'; see --help"
	if [[ " ${LIST_KEYS[*]} cmdline qemu " == *" $1 "* ]]; then
		scenario[$1]+=" $2"
	else
		scenario[$1]=$2
	fi
}

# read_scenario FILE: fills "scenario" from defaults, comments and options.
read_scenario()
{
	local key value

	for key in "${!defaults[@]}"; do
		scenario[$key]=${defaults[$key]}
	done
	while read -r key value; do
		set_key "$key" "$value"
	done < <(sed -n 's/^# vm-\([a-z-]*\): */\1 /p' "$1")
	[[ $name != debug && $name != arm64 ]] || scenario[timeout]=$((scenario[timeout] * 3))
	for key in "${!options[@]}"; do
		set_key "$key" "${options[$key]}"
	done
}

# "vm-kernels" lists the only kernels, or with "!" those to leave out.
suits_kernel()
{
	local list=" ${scenario[kernels]} "

	[[ $list != *" !$name "* && ($list == '  ' || $list == *'!'* || $list == *" $name "*) ]]
}

machine_of()
{
	local key

	for key in "${MACHINE_KEYS[@]}"; do
		echo -n "$key=${scenario[$key]};"
	done
	[[ ${scenario[alone]} == no ]] || echo "$1"
}

# plan_boot FILE...: fills "boot" and writes the guest's /plan.
plan_boot()
{
	local file key path
	local -A lists

	for file; do
		read_scenario "$file"
		for key in "${!scenario[@]}"; do
			boot[$key]=${scenario[$key]}
		done
		for key in "${LIST_KEYS[@]}"; do
			lists[$key]+=" ${scenario[$key]}"
		done
		# A script from elsewhere can source lib.sh as a scenario does.
		path=${file#"$TOP"}
		[[ $path == /tests/* ]] || path=/tests/guest/_${file##*/}
		install -D "$file" "$work/stage$path"
		echo "$(basename "$file" .sh) ${scenario[timeout]} $path ${scenario[allow-log]}"
	done >"$work/plan"
	mv "$work/plan" "$work/stage/"
	for key in "${LIST_KEYS[@]}"; do
		boot[$key]=$(tr -s ' ' '\n' <<<"${lists[$key]}" | sort -u | xargs)
	done
}

# run_boot FILE...
run_boot()
{
	rm -rf "$work"/{stage,files}
	: >"$work/verdicts"
	plan_boot "$@"
	make_initramfs "$name" "$work"
	set +e
	(set -e; run_guest "$name" "$work")
	set -e
	cat "$work/verdicts" >>"$work/all-verdicts"
	for file in "${@:$(wc -l <"$work/verdicts") + 1}"; do
		echo "FAIL $name $(basename "$file" .sh): not run"
		echo fail >>"$work/all-verdicts"
	done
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

count()
{
	grep -cx "$1" "$work/all-verdicts" || true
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
		elif [[ $1 == --script ]]; then
			options[verbose]=yes
			[[ $2 != - ]] || cat >"$work/script.sh"
			files+=("$(find_scenario "${2/#-/$work/script.sh}")")
		elif [[ " ${LIST_KEYS[*]} cmdline qemu " == *" ${1#--} "* ]]; then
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
		read_scenario "$file"
		if [[ ${file##*/} != lib*.sh && ($all == yes || ${scenario[suite]} == ci) ]] &&
		   suits_kernel; then
			files+=("$file")
		fi
	done
done
((${#files[@]})) || die "no scenario suits $name"

declare -A boots
machines=()
for file in "${files[@]}"; do
	read_scenario "$file"
	machine=$(machine_of "$file")
	[[ -v boots[$machine] ]] || machines+=("$machine")
	boots[$machine]+=$file$'\n'
done
for machine in "${machines[@]}"; do
	mapfile -t files <<<"${boots[$machine]%$'\n'}"
	run_boot "${files[@]}"
done

[[ ${boot[quiet]} == yes ]] ||
	echo "$(count pass) passed, $(count fail) failed, $(count skip) skipped"
(($(count fail) == 0))
