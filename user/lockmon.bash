# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash completion for lockmon. Commands and flags come from its own --help.

# Offers WORDS for the last item of the comma-separated list being typed.
_lockmon_list()
{
	local typed=${COMP_WORDS[COMP_CWORD]#=}

	mapfile -t COMPREPLY < <(compgen -P "${typed%"${typed##*,}"}" -W "$1" -- "${typed##*,}")
}

_lockmon()
{
	local tool=${COMP_WORDS[0]} command=${COMP_WORDS[1]} typed=${COMP_WORDS[COMP_CWORD]}
	local flag=${COMP_WORDS[COMP_CWORD - 1]} word words=

	COMPREPLY=()
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word == -- ]] || continue
		[[ $flag == -- ]] && mapfile -t COMPREPLY < <(compgen -c -- "$typed")
		return 0
	done
	[[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
	((COMP_CWORD == 1)) && flag=help

	case $flag in
	help)
		words=$("$tool" --help | awk '/^  [a-z]/ { print $1 }')
		[[ $typed == -* ]] && words='--help --version' ;;
	--by)
		words='lock address type caller stack task process cgroup cpu holder holder-stack
		       user-stack' ;;
	-k | --key | -F | --field)
		words='count total share avg min p50 p99 max failed waiting spin sleep hold-avg
		       hold-max contended wait_total wait_max wait_min avg_wait' ;;
	-Y | --type-filter)
		words='spinlock rwlock mutex mutex-spin mutex-sleep rwsem semaphore rt-mutex
		       rwlock-rt pcpu-sem percpu-rwsem' ;;
	-L | --lock-filter)
		words='mmap_lock siglock rq_lock zone_lock' ;;
	--format)
		words='table json'
		[[ $command == dif* || $command == stat* ]] ||
			words+=' csv folded pprof flamegraph prometheus' ;;
	--probe)
		words='auto tracepoint kretprobe' ;;
	*)
		[[ $typed == -* ]] &&
			words=$("$tool" "$command" --help 2>/dev/null |
				sed -En 's/^ +(-., )?(--[a-z-]+).*/\2/p') ;;
	esac
	[[ -z $words ]] || _lockmon_list "$words"
}

# Whatever gets no offer here is completed as a file name.
complete -o default -F _lockmon lockmon
