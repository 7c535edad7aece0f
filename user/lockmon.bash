# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash completion for lockmon. Commands, flags and most values come from the tool itself.

# Offers WORDS for the last item of the comma-separated list being typed.
_lockmon_list()
{
	local typed=${COMP_WORDS[COMP_CWORD]#=}

	mapfile -t COMPREPLY < <(compgen -P "${typed%"${typed##*,}"}" -W "$1" -- "${typed##*,}")
}

# Prints the values that FLAG takes. The tool lists them when it is given a wrong one.
_lockmon_choices()
{
	"$1" dump "$2" '?' 2>&1 | sed -n 's/.*choose from //p' | tr -d ,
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
		words=$(_lockmon_choices "$tool" --by) ;;
	-k | --key | -F | --field)
		words="$(_lockmon_choices "$tool" -F) contended wait_total wait_max wait_min avg_wait" ;;
	-Y | --type-filter)
		# bash breaks words at a colon, so these are offered with a hyphen.
		words="$(_lockmon_choices "$tool" -Y | tr : -) pcpu-sem" ;;
	-L | --lock-filter)
		words='mmap_lock siglock rq_lock zone_lock' ;;
	--format)
		words='table json'
		[[ $command == dif* || $command == sta[lt]* ]] ||
			words=$(_lockmon_choices "$tool" --format) ;;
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
