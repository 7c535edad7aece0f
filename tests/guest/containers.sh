#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The default capture keeps callers for 500 containers, and names those that are gone at once.
#
# vm-kernels: !debug !arm64
# vm-suite: newest
# vm-timeout: 120
# vm-icount: yes
# vm-cpus: 1

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# As long as a Kubernetes container's path.
pods=/sys/fs/cgroup/kubepods.slice/kubepods-burstable.slice
pod=$pods/kubepods-burstable-pod$(printf %036d 0).slice/cri-containerd-$(printf %060d 0)

# visit FIRST LAST ORDER: this shell gives the order in each of those containers.
visit()
{
	local each

	for ((each = $1; each <= $2; each++)); do
		echo $$ >"$pod$each.scope/cgroup.procs"
		fix "$3"
	done
	echo $$ >/sys/fs/cgroup/cgroup.procs
}

load
lockmon start
mkdir -p "$pod"{1000..1499}.scope
visit 1000 1499 'miss count=30 paths=30'
lockmon dump -L lockfix_closed --by cgroup,stack --format csv >rows
holds "each container has all its 30 stacks" test "$(grep -c 'scope.*fixture_path' rows)" = 15000
lockmon status --format json >report.json
check "in 8 MiB" '.captures[0].memory_bytes <= 8388608'

lockmon stop
lockmon start -L "$(at closed)"
# At real-time priority on the only CPU, this shell keeps folds from running meanwhile.
chrt -f -p 1 $$
visit 1000 1099 miss
rmdir "$pod"{1000..1499}.scope
chrt -o -p 0 $$
await grep -qx 'nr_dying_descendants 0' "$pods/cgroup.stat"
dump --by cgroup
check "removed cgroups are named, and then let go" '
	counts(.cgroup) | length == 100 and all(keys[]; endswith(".scope"))'
rmdir "${pod%/*}" "$pods" "${pods%/*}"
