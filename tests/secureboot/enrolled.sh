# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With its key enrolled, the signed module works under confidentiality lockdown:
# everything has a name, and no kernel address comes out, even for root.
#
# vm-cpus: 1
# vm-cmdline: lockdown=confidentiality
# vm-modules: efivarfs
# vm-packages: mokutil

. "$(dirname "$0")/lib.sh"

# An address in hex, or in the 20 digits that it takes in decimal.
ADDRESS='ffff[89a-f][0-9a-f]{11}|1844[0-9]{16}'
# The same in a protobuf: a varint with its top 15 bits set.
VARINT='[\x80-\xff]{7}\xff\xff\x01'

mokutil --sb-state | grep -x 'SecureBoot enabled'
grep -F '[confidentiality]' /sys/kernel/security/lockdown
diagnosis signature 'the module is unsigned'

install_signed_modules
holds 'doctor finds no problem' lockmon doctor
load

lockmon record -a -o snapshot -- lockfix wait count=5 , wait type=rwsem:W count=3
dump -i snapshot --by lock,caller
# shellcheck disable=SC2016 # jq expands these
for wanted in 'lockfix_mutex fixture_wants_mutex 5' 'lockfix_rwsem fixture_wants_rwsem_w 3'; do
	check "$wanted" '($wanted | split(" ")) as [$lock, $caller, $count] |
		[.rows[] | select(.lock == $lock and (.caller | startswith($caller))).count] |
		add == ($count | tonumber)' --arg wanted "$wanted"
done
dump -i snapshot --by stack
check 'every frame has a name' '[.rows[].stack[]] | length > 4 and all(test("^unknown|^0x") | not)'

lacks 'no address in a snapshot' "$ADDRESS" snapshot
for format in table json csv folded flamegraph prometheus pprof; do
	by=(--by 'lock,address,stack,task')
	unpack='cat'
	[[ $format != prometheus ]] || by=()
	[[ $format != pprof ]] || unpack='zcat'
	lockmon dump -a -v --format $format "${by[@]}" -- lockfix wait count=2 | $unpack >output
	shows "$format has the lock" lockfix_mutex output
	lacks "no address in $format" "$ADDRESS" output
	! LC_ALL=C grep -Pqa "$VARINT" output || fail "a binary address in $format"
done
for mode in -v -l '-o -v'; do
	# shellcheck disable=SC2086 # one word for each flag
	lockmon contention -a $mode -- lockfix wait count=2 2>output
	shows "contention $mode has the waits" ' mutex|\(mutex\)' output
	lacks "no address in contention $mode" "$ADDRESS" output
done
