# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Looking for kernel addresses in all that a reader can get.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Fills the default capture, leaves one task waiting, and learns what the
# addresses of code, of module data and of slab objects start with.
stage_addresses()
{
	local prefixes

	load
	lockmon start --by lock,address,type,stack,task,process,cgroup,cpu,holder
	fix wait
	fix wait lock=b
	fix wait lock=c
	fix wait lock=siglock
	fix wait lock=i_rwsem
	fix wait lock=vmalloc
	fix wait lock=impostor
	stall holder hold lock=a
	stall waiter take lock=a
	mutex=$(address_of lockfix_mutex)
	prefixes=("$(address_of vfs_write)" "$mutex" "$(made .last.address)")
	addresses=$(printf '%.9s\n' "${prefixes[@]}" | paste -sd '|')
	dump --by lock,caller -S fixture_wants_
	names=$(query '[.rows[] | select(.type != "spinlock" or .lock == "siglock") |
			[.lock, .caller]] | sort' -c)
}

# everything [WRAPPER]...: prints each format, as that reader gets it.
everything()
{
	local format by=(--by 'address,stack,task,holder')

	for format in table json csv folded flamegraph; do
		"$@" lockmon dump "${by[@]}" --format $format
	done
	"$@" lockmon dump "${by[@]}" --format pprof | gunzip | od -An -v -tx1 -w1048576 | tr -d ' '
	"$@" lockmon dump --format prometheus
	"$@" lockmon dump --waiting -v
	"$@" lockmon con --capture default -l 2>&1
	"$@" lockmon con --capture default -v -x , 2>&1
	"$@" lockmon record --capture default --addresses -o-
	"$@" lockmon status
}

# check_hidden WHO [WRAPPER]...
check_hidden()
{
	local who=$1 id
	shift

	"$@" rawread words default >sent
	lacks "$who: no address leaves the module" "^($addresses)" sent
	refused 'refused' "$@" rawread range "$mutex"
	everything "$@" >formats
	lacks "$who: none is in any format" "$addresses" formats

	"$@" lockmon dump --format json --by lock,caller -S fixture_wants_ >report.json
	check "$who: the names are the same" '
		[.rows[] | select(.type != "spinlock" or .lock == "siglock") | [.lock, .caller]] |
		sort == $names' --argjson names "$names"

	"$@" lockmon dump --format json --by address >report.json
	id=$(query 'rows(.lock == "lockfix_mutex")[0].address')
	"$@" lockmon dump --format json --by lock -L "$id,lockfix_b" -- \
		lockfix wait count=2 , wait lock=b , wait lock=c >report.json
	check "$who: ids and symbols work as filters" '
		.rows |= map(select(.type != "spinlock")) |
		counts(.lock) == {"lockfix_mutex": 2, "lockfix_b": 1}'
}
