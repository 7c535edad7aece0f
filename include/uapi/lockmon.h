/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The lockmon protocol: all that the module and the tool share.
 *
 * The module registers the generic netlink family "lockmon" in every network
 * namespace. Each command needs CAP_PERFMON or CAP_SYS_ADMIN in the initial
 * user namespace. Each refusal comes with an extack message fit to show a
 * person. Integers are in host order; 64-bit values and structures are only
 * 4-byte aligned in a message, so copy them out. Readers skip attributes that
 * they do not know.
 *
 * A *capture* counts waits into rows. A temporary one belongs to the socket
 * that started it and ends when that socket closes; a named one runs until it
 * is stopped.
 *
 * Process and thread ids, going in or out, are those of the requester's pid
 * namespace. A task that has none there has id 0. Times are nanoseconds, and
 * moments are on CLOCK_MONOTONIC.
 *
 * Kernel addresses pass, in either direction, only if the requester has
 * CAP_SYSLOG, kptr_restrict is below 2 and lockdown is not at confidentiality.
 * Anyone else gets no address for a symbol, and for a lock an id: a keyed hash
 * with its top bit clear, stable until the module is unloaded.
 */
#ifndef _UAPI_LOCKMON_H
#define _UAPI_LOCKMON_H

#include <linux/types.h>

#define LOCKMON_FAMILY		"lockmon"
/* Goes in each request's genlmsghdr. Only HELLO answers another version. */
#define LOCKMON_PROTOCOL	1

#define LOCKMON_MAX_CAPTURES	8
#define LOCKMON_MAX_NAME	32	/* a capture's name, with its NUL */
#define LOCKMON_MAX_NOTE	2048
#define LOCKMON_DEFAULT_DEPTH	16
#define LOCKMON_MAX_DEPTH	136
#define LOCKMON_MIN_ROWS	64
#define LOCKMON_MAX_ROWS	262144
#define LOCKMON_MAX_IDS		4096	/* pids, and tids, in a filter */
#define LOCKMON_MAX_TERMS	64	/* cgroups, locks or delays */
#define LOCKMON_MAX_DELAY_NS	10000000
#define LOCKMON_COMM_LEN	16
/* A receive buffer of this size holds any message. */
#define LOCKMON_RECV_SIZE	32768

/*
 * A static object above this size is taken for a table of locks, which share
 * its name. In a smaller one, each lock is named with its offset.
 */
#define LOCKMON_TABLE_OBJECT	1024

/**
 * enum lockmon_cmd - requests
 * @LOCKMON_CMD_HELLO: Replies with PROTOCOL, VERSION, FEATURES, TYPES (those
 *	that this kernel has a source for), CLASSES (each lock name that the
 *	module gives other than symbols and caches) and, if addresses may pass,
 *	ANCHOR.
 * @LOCKMON_CMD_START: Starts a capture, named if NAME is given. A socket owns
 *	one temporary capture at most. Takes DIMS, DEPTH, ROWS, PROBE, NOTE,
 *	DELAYS and the filters TYPES, CPUS, PIDS, TIDS, CGROUPS, RANGES, CLASSES
 *	and MIN_WAIT. A wait must pass every filter given, except that PIDS and
 *	TIDS form one filter, as do RANGES and CLASSES. Replies with CAPTURE.
 * @LOCKMON_CMD_STOP: Ends the capture NAME, or the socket's own.
 * @LOCKMON_CMD_STATUS: A dump: one CAPTURE a message.
 * @LOCKMON_CMD_READ: A dump of the capture NAME, or the socket's own, as it
 *	stood when the request came. READ_FLAGS chooses the content. Each
 *	message holds one record: CAPTURE first, then LABEL, ROW, WAIT and
 *	SAMPLE in any order, except that a label comes before its first use.
 *	The reader may take as long as it likes, and disturbs nobody.
 *
 * A dump's refusal, with its extack message, may come in NLMSG_DONE.
 */
enum lockmon_cmd {
	LOCKMON_CMD_UNSPEC,
	LOCKMON_CMD_HELLO,
	LOCKMON_CMD_START,
	LOCKMON_CMD_STOP,
	LOCKMON_CMD_STATUS,
	LOCKMON_CMD_READ,
};

/**
 * enum lockmon_attr - top-level attributes
 * @LOCKMON_A_PROTOCOL: u32
 * @LOCKMON_A_VERSION: string, the module's release
 * @LOCKMON_A_FEATURES: u32, LOCKMON_F_*
 * @LOCKMON_A_ANCHOR: u64, the address of sprint_symbol(), by which to relocate
 *	a symbol file
 * @LOCKMON_A_NAME: string of letters, digits, '_', '-' and '.'
 * @LOCKMON_A_DIMS: u32, LOCKMON_DIM_*: what tells rows apart, besides the type
 * @LOCKMON_A_DEPTH: u32, frames kept, counting those in locking code
 * @LOCKMON_A_ROWS: u32, rows in the store; by default, what fits the budget
 * @LOCKMON_A_PROBE: u32, enum lockmon_probe
 * @LOCKMON_A_NOTE: bytes kept for any later reader, and never interpreted; so
 *	they must hold no kernel address
 * @LOCKMON_A_TYPES: u32, a bit for each enum lockmon_type
 * @LOCKMON_A_CPUS: u32[], CPUs on which a wait may begin
 * @LOCKMON_A_PIDS: u32[], processes, with all that they start from now on
 * @LOCKMON_A_TIDS: u32[], threads
 * @LOCKMON_A_CGROUPS: u64[], cgroup ids (inode numbers), with descendants. The
 *	hierarchy is perf_event's if LOCKMON_F_CGROUP_V1, else the unified one.
 * @LOCKMON_A_RANGES: struct lockmon_range[], lock addresses
 * @LOCKMON_A_CLASSES: strings end to end, each with its NUL. From HELLO, the
 *	names that a filter cannot take come after an empty string: they are
 *	only known once a wait is over, so the reader must filter by them.
 *	A filter also takes "&NAME", for any lock in the slab cache of that name.
 * @LOCKMON_A_MIN_WAIT: u64, shorter waits are left out
 * @LOCKMON_A_DELAYS: struct lockmon_delay[]. Needs CAP_SYS_ADMIN, a temporary
 *	capture and no lockdown. Delays take at most a fifth of any CPU's
 *	time, and cease ten minutes into the capture.
 * @LOCKMON_A_READ_FLAGS: u32, LOCKMON_READ_*
 * @LOCKMON_A_CAPTURE: nest of enum lockmon_capture_attr
 * @LOCKMON_A_LABEL: nest of enum lockmon_label_attr
 * @LOCKMON_A_ROW: nest of enum lockmon_row_attr
 * @LOCKMON_A_WAIT: nest of enum lockmon_row_attr: KEY, STACK and WAIT
 * @LOCKMON_A_SAMPLE: nest of enum lockmon_sample_attr
 *
 * Waits in interrupts belong to no task or cgroup, and pass no filter on them.
 */
enum lockmon_attr {
	LOCKMON_A_UNSPEC,
	LOCKMON_A_PROTOCOL,
	LOCKMON_A_VERSION,
	LOCKMON_A_FEATURES,
	LOCKMON_A_ANCHOR,
	LOCKMON_A_NAME,
	LOCKMON_A_DIMS,
	LOCKMON_A_DEPTH,
	LOCKMON_A_ROWS,
	LOCKMON_A_PROBE,
	LOCKMON_A_NOTE,
	LOCKMON_A_TYPES,
	LOCKMON_A_CPUS,
	LOCKMON_A_PIDS,
	LOCKMON_A_TIDS,
	LOCKMON_A_CGROUPS,
	LOCKMON_A_RANGES,
	LOCKMON_A_CLASSES,
	LOCKMON_A_MIN_WAIT,
	LOCKMON_A_DELAYS,
	LOCKMON_A_READ_FLAGS,
	LOCKMON_A_CAPTURE,
	LOCKMON_A_LABEL,
	LOCKMON_A_ROW,
	LOCKMON_A_WAIT,
	LOCKMON_A_SAMPLE,
	LOCKMON_A_COUNT
};

#define LOCKMON_F_ADDRESSES	0x001	/* addresses may pass for this reader */
#define LOCKMON_F_TRACEPOINTS	0x002	/* the kernel has contention_begin */
#define LOCKMON_F_KRETPROBES	0x004
#define LOCKMON_F_RELEASE	0x008	/* the kernel has contended_release */
#define LOCKMON_F_SPIN_BLIND	0x010	/* spinlocks here fire no tracepoint */
#define LOCKMON_F_FAST_UNWIND	0x020
#define LOCKMON_F_SLAB_NAMES	0x040
#define LOCKMON_F_DATA_SYMBOLS	0x080	/* CONFIG_KALLSYMS_ALL */
#define LOCKMON_F_CGROUP_V1	0x100
#define LOCKMON_F_USER_STACKS	0x200

#define LOCKMON_DIM_LOCK	0x001
#define LOCKMON_DIM_ADDRESS	0x002
#define LOCKMON_DIM_STACK	0x004
#define LOCKMON_DIM_TASK	0x008
#define LOCKMON_DIM_PROCESS	0x010
#define LOCKMON_DIM_CGROUP	0x020
#define LOCKMON_DIM_CPU		0x040
#define LOCKMON_DIM_HOLDER	0x080
/* Where the holder let go. Implies HOLDER; empty without LOCKMON_F_RELEASE. */
#define LOCKMON_DIM_HOLDER_STACK 0x100
/* For temporary captures, and needs CAP_SYS_PTRACE, to start and to read. */
#define LOCKMON_DIM_USER_STACK	0x200
#define LOCKMON_DIM_ALL		0x3ff

/* Finished waits, as ROW records. */
#define LOCKMON_READ_ROWS	0x1
/* The same, and SAMPLE records, forgetting them. For temporary captures. */
#define LOCKMON_READ_DRAIN	0x2
/* Waits in progress, as UNFINISHED rows. No read holds a wait twice. */
#define LOCKMON_READ_UNFINISHED	0x4
/* Waits in progress, as WAIT records. */
#define LOCKMON_READ_WAITS	0x8
#define LOCKMON_READ_ALL	0xf

/*
 * Each lock type has one source at a time, module-wide. So a capture that
 * names a source is refused while the other is in use, and AUTO takes the one
 * in use, or else tracepoints, with kprobes for what those cannot see.
 */
enum lockmon_probe {
	LOCKMON_PROBE_AUTO,
	LOCKMON_PROBE_TRACEPOINT,
	LOCKMON_PROBE_KRETPROBE,
};

enum lockmon_type {
	LOCKMON_TYPE_SPINLOCK,
	LOCKMON_TYPE_RWLOCK_READ,
	LOCKMON_TYPE_RWLOCK_WRITE,
	LOCKMON_TYPE_MUTEX,
	LOCKMON_TYPE_RWSEM_READ,
	LOCKMON_TYPE_RWSEM_WRITE,
	LOCKMON_TYPE_SEMAPHORE,
	LOCKMON_TYPE_RT_MUTEX,
	LOCKMON_TYPE_RWLOCK_RT_READ,
	LOCKMON_TYPE_RWLOCK_RT_WRITE,
	LOCKMON_TYPE_PCPU_SEM_READ,
	LOCKMON_TYPE_PCPU_SEM_WRITE,
	LOCKMON_TYPE_UNKNOWN,
	LOCKMON_TYPE_COUNT
};

/* Why a wait could not be counted at all. */
enum lockmon_loss {
	LOCKMON_LOST_WAITERS,	/* too many tasks were waiting */
	LOCKMON_LOST_NESTED,	/* inside a probe, or inside too many waits */
	LOCKMON_LOST_MISSED,	/* a kprobe did not run */
	LOCKMON_LOST_COUNT
};

/* From @start up to, but not including, @end. */
struct lockmon_range {
	__u64 start;
	__u64 end;
};

/* Busy-wait for @ns after each counted wait that gets the lock at @address. */
struct lockmon_delay {
	__u64 address;
	__u64 ns;
};

enum lockmon_capture_attr {
	LOCKMON_C_UNSPEC,
	LOCKMON_C_NAME,		/* string; absent if temporary */
	LOCKMON_C_INFO,		/* struct lockmon_capture_info */
	LOCKMON_C_NOTE,
	LOCKMON_C_COUNT
};

struct lockmon_capture_info {
	__u64 started;
	__u64 now;
	__u64 lost[LOCKMON_LOST_COUNT];	/* since the start; never drained */
	__u64 min_wait;
	__u64 memory;		/* the most that it will take, in bytes */
	__u32 dims;
	__u32 depth;
	__u32 rows;		/* in the store now */
	__u32 max_rows;
	__u32 covered;		/* types that no wait is missing from */
	__u32 by_kprobe;	/* those of them that come from kprobes */
	__u32 features;		/* as HELLO would give this reader */
	__u32 owner_pid;	/* who started it */
};

/*
 * A label gives a number to a name, for the length of one read. Label 0 is
 * never sent, and means unknown. Two labels may have the same text.
 */
enum lockmon_label_attr {
	LOCKMON_L_UNSPEC,
	LOCKMON_L_ID,		/* u32 */
	LOCKMON_L_KIND,		/* u32, enum lockmon_label_kind */
	LOCKMON_L_TEXT,		/* string: any bytes; empty if not known */
	LOCKMON_L_MODULE,	/* string, for a symbol in a module */
	LOCKMON_L_OFFSET,	/* u32 */
	LOCKMON_L_ADDRESS,	/* u64, FRAME, PERCPU, STATIC: if it may pass */
	LOCKMON_L_COUNT
};

/**
 * enum lockmon_label_kind - what a label's text and offset mean
 * @LOCKMON_LABEL_FRAME: a function, and the offset of the return address
 * @LOCKMON_LABEL_CGROUP: a path from the hierarchy's root
 * @LOCKMON_LABEL_CLASS: a lock, by one of HELLO's CLASSES
 * @LOCKMON_LABEL_SYMBOL: a lock in a static or per-CPU object; the offset is 0
 *	in one above LOCKMON_TABLE_OBJECT
 * @LOCKMON_LABEL_SLAB: a lock, by its cache and its offset in the object
 * @LOCKMON_LABEL_SLAB_MERGED: the same, but the cache also holds other kinds of
 *	object than it is named after
 * @LOCKMON_LABEL_PERCPU: a per-CPU lock, with no text. The address is its
 *	variable's, as in /proc/kallsyms; so is the offset, where those start
 *	from zero.
 * @LOCKMON_LABEL_STATIC: a static lock whose symbol the module cannot find
 */
enum lockmon_label_kind {
	LOCKMON_LABEL_FRAME,
	LOCKMON_LABEL_CGROUP,
	LOCKMON_LABEL_CLASS,
	LOCKMON_LABEL_SYMBOL,
	LOCKMON_LABEL_SLAB,
	LOCKMON_LABEL_SLAB_MERGED,
	LOCKMON_LABEL_PERCPU,
	LOCKMON_LABEL_STATIC,
};

/*
 * Rows may repeat a key; add them up. A stack is innermost first. It starts in
 * locking or tracing code, and an interrupt's ends at the interrupt's entry.
 */
enum lockmon_row_attr {
	LOCKMON_R_UNSPEC,
	LOCKMON_R_KEY,		/* struct lockmon_key */
	LOCKMON_R_STACK,	/* u32[], labels */
	LOCKMON_R_HOLDER_STACK,	/* u32[], labels */
	LOCKMON_R_TALLY,	/* struct lockmon_tally */
	LOCKMON_R_HISTOGRAM,	/* u64 mask of buckets, then a u64 count for each */
	LOCKMON_R_UNFINISHED,	/* flag: times are so far; no histogram */
	LOCKMON_R_WAIT,		/* struct lockmon_wait */
	LOCKMON_R_COUNT
};

/* What a row kept when room ran out. Its other dimensions read "other". */
enum lockmon_detail {
	LOCKMON_DETAIL_FULL,
	LOCKMON_DETAIL_CGROUP,	/* type, lock and cgroup */
	LOCKMON_DETAIL_LOCK,	/* type and lock */
	LOCKMON_DETAIL_TYPE,
};

/* Who waits, or holds. */
enum lockmon_actor_kind {
	LOCKMON_ACTOR_UNKNOWN,
	LOCKMON_ACTOR_TASK,
	LOCKMON_ACTOR_SOFTIRQ,
	LOCKMON_ACTOR_HARDIRQ,
	LOCKMON_ACTOR_NMI,
	LOCKMON_ACTOR_READERS,
};

/* @id and @comm are for a task only. @comm is any bytes, padded with NULs. */
struct lockmon_actor {
	__u32 kind;
	__u32 id;
	char comm[LOCKMON_COMM_LEN];
};

/* Whose instance of a lock an address is. */
enum lockmon_place {
	LOCKMON_PLACE_UNKNOWN,
	LOCKMON_PLACE_CPU,
	LOCKMON_PLACE_NODE,
	LOCKMON_PLACE_PROCESS,
};

/* Fields of dimensions that were not kept are zero. */
struct lockmon_key {
	__u64 address;		/* or its id */
	struct lockmon_actor task;
	struct lockmon_actor process;
	struct lockmon_actor holder;
	__u32 lock;		/* label */
	__u32 cgroup;		/* label; 0 in an interrupt */
	__u32 cpu;		/* where the wait began */
	__u32 sample;		/* the id of a SAMPLE, or 0 */
	__u32 place_id;		/* with the address; not all its rows know it */
	__u8 place;		/* enum lockmon_place */
	__u8 type;		/* enum lockmon_type */
	__u8 detail;		/* enum lockmon_detail */
	__u8 reserved;
};

/* @min and @max mean nothing while @count is 0. */
struct lockmon_times {
	__u64 count;
	__u64 total;
	__u64 min;
	__u64 max;
};

/**
 * struct lockmon_tally - a row's figures
 * @wait: whole waits
 * @spin: the part of each mutex wait spent spinning
 * @sleep: the rest of each mutex wait that went to sleep
 * @hold: the holds that these waits saw from start to finish, each given to
 *	the wait that it ended. Only with holders.
 * @failed: waits that did not get the lock
 * @worst_began: when the longest wait began
 * @worst: who suffered it
 *
 * With holders, a wait's time is split among several rows. The row with most of
 * it takes the count, minimum, maximum and histogram entry of the whole wait,
 * and the others only add to their totals. Sums over holders are thus exact,
 * and a row may have time but no count.
 */
struct lockmon_tally {
	struct lockmon_times wait;
	struct lockmon_times spin;
	struct lockmon_times sleep;
	struct lockmon_times hold;
	__u64 failed;
	__u64 worst_began;
	struct lockmon_actor worst;
};

/*
 * A wait in progress. Whatever the capture keeps, its key has the lock's
 * address, the task and process, the CPU, and the holder at this moment.
 */
struct lockmon_wait {
	__u64 began;
};

/*
 * Histograms have two buckets to each doubling. Bucket 0 is for waits under
 * 64 ns, then come 64, 96, 128, 192 and so on. The last, from 137 s, is open.
 */
#define LOCKMON_BUCKETS 64

static inline unsigned int lockmon_bucket(__u64 ns)
{
	unsigned int top, bucket;

	if (ns < 64)
		return 0;
	top = 63 ^ __builtin_clzll(ns);
	bucket = 2 * top + (unsigned int)(ns >> (top - 1)) - 13;
	return bucket < LOCKMON_BUCKETS ? bucket : LOCKMON_BUCKETS - 1;
}

/* The shortest wait that goes in @bucket. */
static inline __u64 lockmon_bucket_floor(unsigned int bucket)
{
	if (!bucket)
		return 0;
	return (__u64)(3 - (bucket & 1)) << ((bucket + 9) / 2);
}

/*
 * A waiter's user state, taken as its wait began. A sample is sent once, no
 * later than the read that holds the finished row that uses it. Waits are
 * sampled while buffers are free and the CPU is within its rate.
 */
enum lockmon_sample_attr {
	LOCKMON_S_UNSPEC,
	LOCKMON_S_INFO,		/* struct lockmon_sample */
	LOCKMON_S_STACK,	/* bytes, from the stack pointer up */
	LOCKMON_S_COUNT
};

#define LOCKMON_SAMPLE_BYTES	16000
#define LOCKMON_SAMPLE_REGS	33

/*
 * @regs are by DWARF number. x86-64: 17 of them, with rsp at 7 and rip at 16.
 * arm64: x0 to x30, sp at 31 and pc at 32. 32-bit tasks are not sampled.
 */
struct lockmon_sample {
	__u64 time;
	__u32 id;
	__u32 pid;
	__u32 tid;
	__u32 reserved;
	__u64 regs[LOCKMON_SAMPLE_REGS];
};

#endif /* _UAPI_LOCKMON_H */
