#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Locks in known places get their true names, and -L takes each of those.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

sleep 600 &
other=$!
echo >file
mkfifo fifo
exec 3<file 4<>fifo 5</proc/version 6</sys/kernel

# What the fixture is told, and a pattern for the name. OFFSET is the fixture's
# offsetof().
cases=(
	'siglock'			'siglock'
	"siglock pid=$other"		'siglock'
	'mmap_lock'			'mmap_lock'
	"mmap_lock pid=$other"		'mmap_lock'
	'zone'				'zone_lock'
	'ptl'				'page\.ptl'
	"page_table_lock pid=$other"	'mm_struct\.page_table_lock'
	'rwsem'				'anon_vma\.rwsem'
	"file_lock pid=$other"		'files_struct\.file_lock'
	'alloc_lock'			'task_struct\.alloc_lock'
	'wait_chldexit.lock'		'signal_struct\.wait_chldexit'
	'i_rwsem fd=3'			'inode\.i_rwsem'
	'i_rwsem fd=5'			'inode\.i_rwsem'
	'i_rwsem fd=6'			'inode\.i_rwsem'
	'i_lock fd=3'			'inode\.i_lock'
	'i_mmap_rwsem fd=3'		'address_space\.i_mmap_rwsem'
	'd_lock fd=3'			'dentry\.d_lock'
	'f_pos_lock fd=3'		'file\.f_pos_lock'
	'f_lock fd=3'			'file\.f_lock'
	's_inode_list_lock fd=3'	'super_block\.s_inode_list_lock'
	'mutex fd=4'			'pipe_inode_info\.mutex'
	'polled fd=4'			'pipe_inode_info\.(rd_)?wait'
	'unix'				'unix_sock\.lock'
	'iolock'			'unix_sock\.iolock'
	'sk_lock.slock'			'sock\.sk_lock'
	'sk_receive_queue.lock'		'sock\.sk_receive_queue'
	'impostor'			'&lockfix_cache\+OFFSET'
	'kmalloc'			'&kmalloc-[-a-z0-9]+\+OFFSET\??'
	'vmalloc'			'unknown'
)
# An older kernel allocates a socket's queue by itself, and nothing tells what that memory is.
if grep -qw sock_free_inode /proc/kallsyms; then
	cases+=('polled' 'socket\.wq')
fi
if has_config KALLSYMS_ALL; then
	cases+=('pair' 'lockfix_pair\+OFFSET' 'percpu' 'lockfix_percpu')
fi

# On PREEMPT_RT, a writer behind another waits for a lock inside the rwsem.
readers=0
! has_config PREEMPT_RT || readers=1

# Each case has a task of its own name, and leaves the fixture's report.
lockmon start --by lock,address,type,task,stack
for ((i = 0; i < ${#cases[@]}; i += 2)); do
	# shellcheck disable=SC2086 # one word for each setting
	lockfix -s -n "case$i" wait readers=$readers lock=${cases[i]}
	printf '{"task":"case%d","lock":"%s","name":"%s","made":%s}\n' \
		$i "${cases[i]}" "${cases[i + 1]//\\/\\\\}" "$(</proc/lockfix)"
done >cases

dump --by address,task -S fixture_wants_
query '. as $report | $cases[] | . as $case |
	(.name | sub("OFFSET"; $case.made.last.offset)) as $name |
	($report | rows(.task == $case.task and .address == "0x" + $case.made.last.address) |
	 map(.lock) | unique) as $names |
	"\($names | length > 0 and all(test("^\($name)(.wait_lock)?$"))) \(.lock) is \($name): \($names)"' \
	--slurpfile cases cases >verdicts
while read -r verdict description; do
	holds "$description" "$verdict"
done <verdicts
holds "every case was judged" test "$(wc -l <verdicts)" = $((${#cases[@]} / 2))
check "an address says whose it is" '
	rows(.task == "case0" and .lock == "siglock") | length > 0 and all(.place == "pid \(.tid)")'
# Only memory cgroups make a kernel note which process owns an mm.
if has_config MEMCG; then
	check "also another process's" '
		rows(.task == "case6" and .lock == "mmap_lock") | any(.place == "pid \($pid)")' \
		--arg pid $other
fi

dump --by lock -S fixture_wants_
check "--by lock adds up the instances" 'rows(.lock == "inode.i_rwsem") | map(.count) == [3]'

some=(-- lockfix -s wait lock=i_rwsem fd=3 ',' wait lock=unix ',' wait lock=impostor ','
      wait lock=zone ',' wait lock=f_pos_lock fd=3 ',' wait lock=mmap_lock "pid=$other" ',' miss)
capture --by lock -S fixture_wants_ -L 'inode.i_rwsem,unix_sock.lock,&lockfix_cache' "${some[@]}"
check "-L takes members and caches" '
	counts(.lock | sub("\\+.*"; "")) ==
	{"inode.i_rwsem": 1, "unix_sock.lock": 1, "&lockfix_cache": 1}'
capture --by lock -S fixture_wants_ -L zone_lock,mmap_lock "${some[@]}"
check "and perf's classes" 'counts(.lock) == {"zone_lock": 1, "mmap_lock": 1}'
capture --by lock -S fixture_wants_ -L '&shmem_inode_cache' "${some[@]}"
check "a cache includes its named members" 'counts(.lock) == {"inode.i_rwsem": 1}'
