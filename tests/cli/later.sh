#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Snapshots from a later release: what is unknown is skipped, and the report says so.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

lockmon record -i "$SAMPLE" -o saved
rows=$(query .rows -i saved --by lock,stack,task -v)
check "nothing is skipped in a file of this release" prints '[[],[]]' \
	query '[.skipped, .notes]' -i saved

# skips NAME ITEMS JQ: the file, changed by JQ, has the same rows and lists ITEMS.
skips()
{
	jq "$3" saved >later
	check "$1: the rows are the same" prints "$rows" query .rows -i later --by lock,stack,task -v
	check "$1: it is named" prints "$2" query .skipped -i later
}

skips "a record" "[\"key 'novelties'\"]" '.novelties = [{a: [1]}]'
skips "a field" "[\"row field 'sampled'\"]" '.rows[0].sampled = [1, 2]'
skips "a frame's field" "[\"frame field 'build'\"]" '.frames[0].build = "x"'
skips "an origin's field" "[\"origin field 'rack'\"]" '.origin.rack = 4'
skips "a reason for loss" "[\"waits lost for the reason 'late'\"]" '.lost.late = 4'
skips "a kind of holder" "[\"holder 'firmware'\"]" '.rows[0].holder = "firmware"'
skips "a type" "[\"lock type 'quantum'\"]" \
	'.rows += [{type: "quantum", wait: [5, 5000, 1000, 1000]}] | .uncovered = ["quantum"] |
	 .waiters += [{type: "quantum", age_ns: 5}]'
check "its waits are in no total, but are counted" prints '[119,true]' \
	query '[.count, (.notes[0] | test("leaves out 5 waits \\(5.00 us\\)"))]' -i later
check "nor are its waiters listed" prints '[1,true]' \
	query '[.count, (.notes[0] | test("quantum"))]' -i later --waiting

# says FORMAT: prints how often the report or its stderr names the type.
says()
{
	lockmon dump -i later --format "$1" 2>&1 | zcat -f | grep -ac "lock type .*quantum"
}

for format in table csv folded flamegraph pprof prometheus; do
	check "$format says so" prints 1 says $format
done
check "contention says so" grep quantum <(lockmon contention -i later 2>&1)
check "diff says so" grep quantum <(lockmon diff saved later)
check "record says so" grep quantum <(lockmon record -i later -o again 2>&1)
check "and so does what it saved" prints true \
	query '.notes[0] | test("quantum.*5 waits")' -i again

jq '.dimensions += ["rack"] | .rows = [.rows[] | (. + {rack: 1}), (. + {rack: 2})]' saved >later
check "rows that differ in an unknown dimension are added up" prints "[238,6,\"dimension 'rack'\"]" \
	query '[.count, (.rows | length), .skipped[0]]' -i later

jq '.rows[0] += ([range(40) | {key: "\(.)\u001b[2J", value: 1}] | from_entries)' saved >later
check "the list is bounded, and inert" prints '[16,"more",false]' \
	query '[(.skipped | length), .skipped[-1], (.notes[0] | test("\u001b"))]' -i later
