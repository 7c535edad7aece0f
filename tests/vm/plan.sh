# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# From a scenario's "# vm-KEY: VALUE" comments, and the command line's
# "options", to the description of a boot.

declare -A defaults=(
	[timeout]=60 [cpus]=4 [memory]=1536 [hypervisor]=no [icount]=no [parallel]=yes
	[needs]='module tool fixtures progs' [packages]='' [modules]='' [files]=''
	[build]='' [qemu]='' [allow-log]='' [without]='' [verbose]=no [quiet]=no
	[cmdline]='' [kernels]='' [suite]=ci [alone]=no
)
declare -A options scenario boot
# Scenarios share a boot if they agree on these.
MACHINE_KEYS=(cpus memory hypervisor icount parallel cmdline qemu)
# These only add to a guest, so a shared boot has all that its scenarios name.
LIST_KEYS=(needs build packages modules files without)

# is_list KEY: whether a new value adds to the old one.
is_list()
{
	[[ " ${LIST_KEYS[*]} cmdline qemu " == *" $1 "* ]]
}

# set_key KEY VALUE: in "scenario".
set_key()
{
	[[ -v defaults[$1] ]] || die "no setting '$1'; see --help"
	if is_list "$1"; then
		scenario[$1]+=" $2"
	else
		scenario[$1]=$2
	fi
}

# read_scenario KERNEL FILE: fills "scenario" from defaults, comments and options.
read_scenario()
{
	local key value

	for key in "${!defaults[@]}"; do
		scenario[$key]=${defaults[$key]}
	done
	while read -r key value; do
		set_key "$key" "$value"
	done < <(sed -n 's/^# vm-\([a-z-]*\): */\1 /p' "$2")
	[[ $1 != debug && $1 != arm64 ]] || scenario[timeout]=$((scenario[timeout] * 3))
	for key in "${!options[@]}"; do
		set_key "$key" "${options[$key]}"
	done
}

# suits_kernel KERNEL: "vm-kernels" lists the only ones, or with "!" those to omit.
suits_kernel()
{
	local name list=" ${scenario[kernels]} "

	name=$(kernel_like "$1")
	[[ $list != *" !$name "* && ($list == '  ' || $list == *'!'* || $list == *" $name "*) ]]
}

# is_routine KERNEL: whether "make test" includes the scenario. "vm-suite" may list kernels.
is_routine()
{
	[[ ${scenario[suite]} == ci || " ${scenario[suite]} " == *" $1 "* ||
	   ($1 == tree && ${scenario[suite]} != all) ]]
}

# runs_on_any KERNEL...: whether "make test" runs the scenario on one of these.
runs_on_any()
{
	local name

	for name; do
		! { suits_kernel "$name" && is_routine "$name"; } || return 0
	done
	return 1
}

# machine_of FILE: equal for scenarios that can share a boot.
machine_of()
{
	local key

	for key in "${MACHINE_KEYS[@]}"; do
		echo -n "$key=${scenario[$key]};"
	done
	[[ ${scenario[alone]} == no ]] || echo "$1"
}

# plan_boot KERNEL WORK FILE...: fills "boot", and starts WORK/stage afresh.
# shellcheck disable=SC2034 # guest.sh reads "boot"
plan_boot()
{
	local name=$1 work=$2 file key path
	local -A lists
	shift 2

	rm -rf "$work"/{stage,files}
	: >"$work/verdicts"
	for file; do
		read_scenario "$name" "$file"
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
