# SPDX-License-Identifier: GPL-2.0
#
# Snapshots with known answers, for the tests of views and formats.

def frame:
	if startswith("u:") then {symbol: .[2:], module: "/usr/bin/shop", user: true}
	else split("+") | {symbol: .[0], offset: (.[1] // "0x10")} end;

def floor_of_bucket: (3 - . % 2) * pow(2; (. + 9) / 2 | floor);
def bucket: . as $ns | [0, (range(1; 64) | select(floor_of_bucket <= $ns))] | last;

# LENGTHS is [[COUNT, NANOSECONDS], ...], shortest first.
def waits($lengths): {
	wait: [($lengths | map(.[0]) | add), ($lengths | map(.[0] * .[1]) | add),
	       $lengths[0][1], $lengths[-1][1]],
	histogram: [$lengths[] | (.[1] | bucket), .[0]]
};

# Rows name their frames; a file numbers them.
def snapshot($seconds; $rows; $waiters):
	([($rows + $waiters)[] | (.stack, .user_stack) // empty] | unique) as $stacks |
	([$stacks[][]] | unique) as $frames |
	def numbered: with_entries(if .key | endswith("stack")
		then .value as $stack | .value = ($stacks | index([$stack])) else . end);
	{
		format: "lockmon-snapshot", version: 1,
		origin: {host: "shop1", kernel: "6.12.0", started_us: 1700000000000000, cpus: 4},
		duration_ns: ($seconds * 1e9),
		dimensions: (["lock", "type", "stack", "task", "process", "cgroup", "holder"] +
			     if any($rows[]; .user_stack) then ["user-stack"] else [] end),
		lost: {},
		frames: ($frames | map(frame)),
		stacks: ($stacks | map(map(. as $name | $frames | index($name)))),
		rows: ($rows | map(numbered)), waiters: ($waiters | map(numbered))
	};

def by($name; $id; $cgroup): {task: [$name, $id], process: [$name, $id], cgroup: $cgroup};
def syscall: ["do_syscall_64", "entry_SYSCALL_64_after_hwframe"];

def mapping: {
	lock: "mmap_lock", type: "rwsem:W", holder: ["indexer", 300],
	stack: (["down_write_killable", "vm_mmap_pgoff", "ksys_mmap_pgoff"] + syscall)
} + by("web"; 100; "/web");
def faulting: {
	lock: "mmap_lock", type: "rwsem:R", holder: ["web", 100],
	stack: ["down_read", "do_user_addr_fault", "exc_page_fault", "asm_exc_page_fault"]
} + by("web"; 100; "/web");
def creating: {
	lock: "inode.i_rwsem", type: "rwsem:W", holder: ["backup", 400],
	stack: (["down_write", "open_last_lookups.isra.0+0x44", "path_openat"] + syscall)
} + by("db"; 200; "/db");
def polling: {
	lock: "epmutex", type: "mutex", holder: ["db", 200],
	stack: (["mutex_lock", "do_epoll_ctl"] + syscall)
} + by("db"; 200; "/db");

# 10 s, and 3,212 waits of 10.000 s in all, of which one (0.5 s) goes on. 7 were lost.
def shop: snapshot(10; [
	mapping + waits([[900, 1e6], [99, 4e7], [1, 14e7]]) +
		{user_stack: ["u:mmap", "u:new_buffer", "u:serve", "u:main"]},
	mapping + waits([[100, 1e7]]) + by("db"; 200; "/db"),
	faulting + waits([[2000, 1e6]]),
	creating + waits([[10, 1e8]]) + {open_wait: [1, 5e8, 5e8, 5e8], failed: 2},
	polling + waits([[100, 4e6]]),
	{type: "mutex", detail: "type"} + waits([[1, 1e8]])
]; [creating + {age_ns: 5e8}]) | .lost = {waiters: 7} | .uncovered = ["spinlock"];

# As a task or cgroup can be named. The later ones would clean up like earlier ones.
def hostile_names: [
	"a;b", "a\\x3bb", "a_b", "=1+1", "\\x3d1+1", "#hash", "q\"u,o'te", "back\\", "x\ny 1",
	"\u001b]2;owned\u0007", "\u001b[2J\u009b31m", "<b>&amp;]]>", "\uffff\u202e", "日本語 1",
	"</text></svg><script>window.owned=1</script>", "%s%n%x", "\"onclick=\"window.owned=1"
];

# Each name is a task, a cgroup and a function, and has 1 s in one wait.
def hostile: snapshot(1; [hostile_names[] |
	mapping + waits([[1, 1e9]]) + by(.; 1; "/" + .) +
		{holder: [., 2], user_stack: ["u:" + .]}]; []);

# Another boot and build of the shop, over twice as long. mmap_lock's writers are
# as they were, and its readers are halved. inode.i_rwsem's waits have more than
# doubled, epmutex is gone, and tasklist_lock is new.
def shop_later: snapshot(20; [
	mapping + waits([[2000, 6e6]]) + by("web"; 7100; "/web"),
	faulting + waits([[2000, 1e6]]),
	(creating | .stack[1] = "open_last_lookups.cold+0x9") + waits([[70, 1e8]]),
	polling + {lock: "tasklist_lock"} + waits([[100, 2e6]])
]; []) | .origin.kernel = "6.12.9" | .uncovered = ["spinlock"];
