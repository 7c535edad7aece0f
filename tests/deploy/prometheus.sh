# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run_cases sets $scratch
#
# Cases with Debian's Prometheus and node_exporter, which are unpacked, not
# installed, and listen on loopback only.

RULES=$TOP/packaging/prometheus/lockmon.rules.yml

# Bookworm's builds also run on later releases.
use_prometheus()
{
	PATH=$(cached prometheus unpack bookworm amd64 . prometheus \
		prometheus-node-exporter)/usr/bin:$PATH
}

# eventually COMMAND...: waits for a server to get there.
eventually()
{
	local deadline=$((SECONDS + 120))

	until "$@"; do
		((SECONDS < deadline)) || die "gave up waiting for: $*"
		sleep 0.2
	done
}

# serve COMMAND...: starts a server on a free port, and sets $address.
serve()
{
	local log=$scratch/$1.log

	"$@" --web.listen-address=127.0.0.1:0 &>"$log" &
	servers+=($!)
	eventually grep -s 'Listening on.*127.0.0.1:[1-9]' "$log"
	address=$(grep -o -m 1 '127.0.0.1:[1-9][0-9]*' "$log")
}

# answers QUERY JQ_TEST
answers()
{
	promtool query instant -o json "http://$address" "$1" | jq -e "$2"
}

rules_pass_their_tests()
{
	use_prometheus
	promtool check rules "$RULES"
	"$(cached prometheus-oldest unpack bullseye amd64 . prometheus)/usr/bin/promtool" check rules "$RULES"
	promtool test rules "$TOP/tests/deploy/rules.yml"
}

# Every metric that the rules and the manual name is one that lockmon writes.
names_exist()
{
	local name

	grep -oh 'lockmon_[a-z_]*:\?' "$RULES" "$TOP/docs/fleet.md" | grep -v : | sort -u |
		while read -r name; do
		grep -qE "^(# TYPE )?${name}[ {]" "$1" || die "lockmon writes no $name"
	done
}

prometheus_finds_the_lock()
{
	local query

	use_prometheus
	"$VM/run.sh" 6.12 --out "$scratch" "$TOP/tests/deploy/contend.sh"
	promtool check metrics <"$scratch/lockmon.prom"
	names_exist "$scratch/lockmon.prom"

	servers=()
	trap 'kill "${servers[@]}"; wait' EXIT
	serve prometheus-node-exporter --collector.disable-defaults --collector.textfile \
		"--collector.textfile.directory=$scratch"
	cat >"$scratch/prometheus.yml" <<-EOF
	global: {scrape_interval: 1s, evaluation_interval: 1s}
	rule_files: [$RULES]
	scrape_configs: [{job_name: node, static_configs: [{targets: ["$address"]}]}]
	EOF
	serve prometheus "--config.file=$scratch/prometheus.yml" "--storage.tsdb.path=$scratch/data"

	eventually answers 'lock_type:lockmon_wait_seconds:rate5m{lock="lockfix_mutex"}' 'length > 0'
	answers node_textfile_scrape_error '.[0].value[1] == "0"'
	answers 'node_textfile_mtime_seconds{file=~"(.*/)?lockmon.prom"}' 'length == 1'
	for query in lockmon_waits_total lockmon_cgroup_waits_total \
		     lockmon_wait_duration_seconds_count; do
		answers "$query"'{lock="lockfix_mutex",type="mutex"}' 'map(.value[1]) == ["37"]'
	done
	answers 'lockmon_wait_seconds_total{lock="lockfix_mutex"}' '.[0].value[1] | tonumber > 0.05'

	# shellcheck disable=SC2016 # these are Markdown's backquotes
	sed -n '/^```promql/,/^```$/ { /^[#`]/!p }' "$TOP/docs/fleet.md" >"$scratch/queries"
	test -s "$scratch/queries"
	while read -r query; do
		answers "$query" 'type == "array"'
	done <"$scratch/queries"
}
