#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run.sh SECONDS FUZZER...; "make -C user fuzz" builds them and calls this.
# Each keeps its corpus, and any input that failed, beside itself.

set -eu
here=$(dirname "$0")
seconds=$1
shift

seed_snapshot()
{
	cp "$here/../cli/data/sample.json" .
	jq -c '.rows |= .[:2] | .rows[1].detail = "lock"' sample.json >short.json
}

seed_options()
{
	printf '%s\n' -aC0,2-4 -p 1,2 --tid=3 -G /sys/fs/cgroup/a -Y mutex:spin,rwsem:R \
		-L '&a+0x8?,0xffff' -S x --min-wait 1.5ms -J 1us@lock -d 1 -I .5 >filters
	printf '%s\n' --by lock,stack -k p99 -F count,wait_max -E 3 --format json -M 64 \
		--probe auto --max-stack 8 --stack-skip 0 --threshold 10%,5ms -i- >view
	printf '%s\n' -otvx , -- true >perf
}

here=$(realpath "$here")
for fuzzer in "$@"; do
	mkdir -p "$fuzzer.corpus"
	case ${fuzzer##*/} in
	snapshot) (cd "$fuzzer.corpus" && seed_snapshot) ;;
	options) (cd "$fuzzer.corpus" && seed_options) ;;
	esac
	if ! "$fuzzer" -max_total_time="$seconds" -timeout=10 -artifact_prefix="$fuzzer." \
		"$fuzzer.corpus" >"$fuzzer.log" 2>&1; then
		tail -n 50 "$fuzzer.log"
		exit 1
	fi
	echo "${fuzzer##*/}: $(tail -n 1 "$fuzzer.log")"
done
