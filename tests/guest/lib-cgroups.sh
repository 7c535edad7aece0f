# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Cgroups behave alike on all hierarchies.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# check_cgroups MOUNT_POINT
check_cgroups()
{
	local root=$1 only=(-L "$(at closed)" -Y semaphore)

	mkdir -p "$root"/{app/a,apple}
	lockmon start all "${only[@]}"
	lockmon start app "${only[@]}" -G app/
	lockmon start two "${only[@]}" -G /app/a,apple
	fix miss
	in_cgroup "$root/app" miss count=3
	in_cgroup "$root/app/a" miss count=5
	in_cgroup "$root/app/later/deep" miss count=2
	in_cgroup "$root/apple" miss count=20
	rmdir "$root"/app/later{/deep,}

	dump --capture all --by cgroup
	check "each cgroup has its path, also one that is gone" 'counts(.cgroup) ==
		{"/": 1, "/app": 3, "/app/a": 5, "/app/later/deep": 2, "/apple": 20}'
	dump --capture app
	check "-G has descendants, also those made later" '.count == 10'
	dump --capture two
	check "two cgroups are the union" '.count == 25'
	dump --capture all -G app
	check "-G means the same when reading" '.count == 10'
	lockmon contention --capture all --lock-cgroup -x , -F contended -k contended 2>csv
	shows "--lock-cgroup" '^20, /apple$' csv
	refused 'ap/a' lockmon dump -G ap/a -d 0.1

	rmdir "$root"/{app/a,app,apple}
	in_cgroup "$root/newcomer" miss count=9
	rmdir "$root/newcomer"
	dump --capture all --by cgroup
	check "a new cgroup takes no old one's name" '
		counts(.cgroup) | .["/newcomer"] == 9 and .["/apple"] == 20 and length == 6'
}
