#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Reading and writing snapshot files.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

everything()
{
	lockmon dump --format json -v --histogram -i "$1" --stack-skip 0 \
		--by lock,address,type,stack,task,process,cgroup,cpu,holder,holder-stack &&
		lockmon dump --format json --waiting -i "$1"
}

expected=$(everything "$SAMPLE")
lockmon record --addresses -i "$SAMPLE" -o saved
check "saving loses nothing" prints "$expected" everything saved
check "the file is private" prints 600 stat -c %a saved
check "it is one JSON object" prints '["lockmon-snapshot",1]' jq -c '[.format, .version]' saved
check "pipes work" prints 119 query .count -i- < <(lockmon record -i- -o- <"$SAMPLE")

jq -S . saved >sorted
gzip <saved >zipped
{ printf '\357\273\277'; sed 's/$/\r/' saved; } >windows
sed 's/"wait"/"w\\u0061it"/; s/"rwsem:W"/"rwsem\\u003aW"/; s/"0x/"\\u0030x/' saved >escaped
for file in sorted zipped windows escaped; do
	check "$file, it reads the same" prints "$expected" everything $file
done

lockmon record -i "$SAMPLE" -o ids
check "without --addresses, none is saved" prints 0 jq \
	'[(.. | strings | select(test("ffff"))), (.frames[].address, .origin.raw_addresses | values)] | length' ids
by_address='[.rows[] | del(.address)]'
check "but each lock still has its own row" prints "$(query "$by_address" -i saved --by address)" \
	query "$by_address" -i ids --by address
check "and an id for -L" prints "$(query .count -i saved -L 0xffff888000001000)" query .count -i ids \
	-L "$(jq -r 'first(.rows[] | select(.lock == "mmap_lock")).address' ids)"
check "-L with an address says what is wrong" refuses 'record with --addresses' \
	dump -i ids -L 0xffff888000001000
lockmon record --addresses -i ids saved -o mixed
check "a merge that holds some addresses says so" prints true jq .origin.raw_addresses mixed
lockmon record -i saved -L 0xffff888000001000 -o filtered
check "a filter does not leak its address" prints 0 jq '[.. | strings | select(test("ffff"))] | length' filtered
check "the history never takes addresses" refuses 'do not go together' record --history --addresses

check "a compressed pipe is read" prints 119 query .count -i- <zipped
cp saved a.snap
cp zipped b.snap
cp saved c.snap
check "-i takes all that a wildcard gives, and flags may follow" prints '[357,3,1]' \
	query '[.count, .origin.snapshots, (.rows | length)]' -i ./*.snap -E 1
check "a command after -- is still refused" refuses 'do not go together' dump -i a.snap -- b.snap

: >empty
printf 'PERFILE2h\0\0\0' >perf.data
head -c 300 zipped >half-zipped
iconv -t UTF-16 saved >wide
echo '{"name": "something else"}' >foreign
lockmon dump -i saved --format json >report
jq '.version = 2 | .rows = "of a new kind"' saved >newer
cat saved saved >twice
head -c 100000 <(generate 300) >huge
truncate -s 2G huge
jq '.rows[2].stack = 99' saved >bad-stack
jq '.rows[1].wait[1] = -5' saved >negative
jq '.rows[0].histogram = [9, 1, 8, 1]' saved >disordered
jq '.rows[0].lock = "x" * 2000000' saved >long-entry
sed "s/\"failed\":2/\"failed\":$(printf '[%.0s' {1..5000})$(printf ']%.0s' {1..5000})/" saved >deep
jq '.rows[1] = 5' saved >not-a-row
sed '1s/^{/{"future":[1,2},/' saved >bad-skipped
sed 's/"failed":2/"failed":02/' saved >leading-zero
LC_ALL=C sed 's/"mmap_lock"/"caf\xe9"/' saved >latin-1
while read -r file message; do
	check "$file is refused" refuses "^lockmon: $file: .*$message" dump -i "$file"
done <<'END'
missing		No such file
.		Is a directory
/dev/zero	not a lockmon snapshot
empty		empty
perf.data	a perf.data file
half-zipped	damaged or cut short
wide		UTF-16
foreign		not a lockmon snapshot
report		a report, not a snapshot
newer		version 2, newer
twice		more text follows
huge		limit of 1024 MiB
bad-stack	rows\[2\]: 'stack'
negative	rows\[1\]: 'wait'
disordered	rows\[0\]: 'histogram'
long-entry	limit of 1 MiB
deep		nested deeper than the limit
not-a-row	rows\[1\]: 'row' must be an object
bad-skipped	line 1, column 15: ',' or a closing bracket expected
leading-zero	bad JSON
latin-1		bad JSON.*0xe9
END

cut_anywhere()
{
	local size length

	size=$(stat -c %s saved)
	for length in $(seq 1 97 "$((size - 2))") "$((size - 2))"; do
		head -c "$length" saved >part
		refuses truncated dump -i part || return
	done
}
check "a truncated file is called so, wherever it was cut" cut_anywhere

past_size_limit()
(
	ulimit -f 1
	refuses 'cannot write safe/old: File too large' record -i saved -o safe/old
)

mkdir safe
echo earlier >safe/old
check "a failed write is reported" past_size_limit
check "so is a bad input" refuses empty record -i empty -o safe/old
check "both leave the earlier file whole" prints earlier cat safe/old
check "and nothing beside it" prints old ls -A safe
ln -s safe/old link
lockmon record --addresses -i saved -o link
check "a link is followed, not replaced" cmp saved safe/old
check "the file that is replaced is kept" prints earlier cat safe/old.old
check "a file can be its own input" lockmon record -i saved -o saved
check "a full device is an error" refuses 'No space' dump -i saved --output /dev/full
check "a missing directory is an error" refuses 'cannot write no/file' record -i saved -o no/file
mkfifo fifo
lockmon record -i saved -o fifo &
check "a named pipe is written to" prints 119 query .count -i fifo
wait
echo first >log
lockmon dump -i saved -qE 1 --output /dev/stdout >>log
check "/dev/stdout is appended to" prints 2 wc -l <log
chmod 640 log
lockmon dump -i saved --output log
check "a report keeps the mode of the file that it replaces" prints 640 stat -c %a log
