# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions to fold a row and to read one, as cgroups or CPUs go up tenfold.
#
# vm-kernels: newest
# vm-icount: yes
# vm-cpus: 20
# vm-cmdline: maxcpus=2
# vm-needs: fixtures

. "$(dirname "$0")/lib.sh"

# make_rows CGROUPS CPUS: ten stacks on each of those CPUs, in each of those cgroups.
make_rows()
{
	local cgroup cpu

	for ((cpu = 0; cpu < $2; cpu++)); do
		taskset -pc $cpu $$ >/dev/null
		for ((cgroup = 1; cgroup <= $1; cgroup++)); do
			echo $$ >/sys/fs/cgroup/$cgroup/cgroup.procs
			echo miss count=10 paths=10 from=$((cpu * 10)) >/proc/lockfix
		done
	done
	taskset -pc 0 $$ >/dev/null
}

# Prints the instructions that the fold's workers have run. Only they have this priority.
folded()
{
	awk '$2 ~ /kworker.u/ && $19 == -20 { print "/proc/" $1 "/schedstat" }' /proc/[0-9]*/stat |
		xargs cat | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

# row CGROUPS CPUS
row()
{
	local rows=$(($1 * $2 * 10)) fold began

	lockmon start -Y semaphore -M 65536 --by lock,stack,cgroup,cpu
	sleep 1
	fold=$(folded)
	make_rows "$1" "$2"
	sleep 2
	fold=$(($(folded) - fold))
	began=${EPOCHREALTIME/.}
	lockmon dump --by lock >report
	printf '%8d %5d %7d %7d %7d\n' "$1" "$2" $rows $((fold / rows)) \
		$(((${EPOCHREALTIME/.} - began) * 1000 / rows))
	lockmon stop
}

modprobe lockfix
printf '\nInstructions for each row, on %s\n' "$(uname -r)"
printf '%8s %5s %7s %7s %7s\n' cgroups CPUs rows fold read
mkdir /sys/fs/cgroup/{1..200}
row 200 2
mkdir /sys/fs/cgroup/{201..2000}
row 2000 2
for cpu in {2..19}; do
	echo 1 >/sys/devices/system/cpu/cpu"$cpu"/online
done
row 200 20
