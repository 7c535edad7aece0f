/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What the module and the tool share: the limits, the lock types, the dimensions
 * and the values that describe a wait. lockmon_netlink.h has the messages that
 * carry them.
 *
 * A *capture* counts waits into rows. A temporary capture belongs to the socket
 * that started it, and ends when that socket closes. A named one runs until it is
 * stopped. Times are in nanoseconds, and moments are on CLOCK_MONOTONIC.
 *
 * A later release may add to the end of any enum or set of bits here. It never
 * renumbers one, and never changes a structure.
 */
#ifndef _UAPI_LOCKMON_H
#define _UAPI_LOCKMON_H

#include <linux/types.h>

#include "lockmon_netlink.h"

#define LOCKMON_MAX_CAPTURES	8
#define LOCKMON_MAX_NAME	32	/* a capture's name, with its NUL */
#define LOCKMON_MAX_NOTE	2048
#define LOCKMON_DEFAULT_DEPTH	16
#define LOCKMON_MAX_DEPTH	136
#define LOCKMON_HOLDER_DEPTH	16	/* frames in a holder's stack */
#define LOCKMON_MIN_ROWS	64
#define LOCKMON_MAX_ROWS	262144
#define LOCKMON_MAX_IDS		4096	/* pids, and tids, in a filter */
#define LOCKMON_MAX_TERMS	64	/* cgroups, locks or delays */
#define LOCKMON_MAX_PATH	1024	/* of a cgroup, with its NUL */
#define LOCKMON_MAX_DELAY_NS	10000000
#define LOCKMON_MAX_STALLS	128	/* in a capture's log */
#define LOCKMON_MIN_STALL_NS	1000000
#define LOCKMON_MAX_STALL_NS	3600000000000
#define LOCKMON_LOCK_STALL_NS	100000000	/* the default threshold for a lock */
#define LOCKMON_BLOCKED_STALL_NS 1000000000	/* and for a blocked wait */
#define LOCKMON_LONG_STALL_NS	10000000000	/* one of this length is news again */
#define LOCKMON_COMM_LEN	16
#define LOCKMON_WORKQUEUE_LEN	24
#define LOCKMON_SCAN_DEPTH	32	/* frames in the stack of a task that SCAN finds */

/*
 * A static object above this size is taken to be a table of locks, which all get
 * its name. In a smaller one, each lock is named with its offset.
 */
#define LOCKMON_TABLE_OBJECT	1024

#define LOCKMON_F_ADDRESSES	0x001	/* this reader may send and receive addresses */
#define LOCKMON_F_TRACEPOINTS	0x002	/* the kernel has contention_begin */
#define LOCKMON_F_KRETPROBES	0x004
#define LOCKMON_F_SLAB_NAMES	0x040
#define LOCKMON_F_DATA_SYMBOLS	0x080	/* CONFIG_KALLSYMS_ALL */
#define LOCKMON_F_CGROUP_V1	0x100	/* cgroups are those of the perf_event hierarchy */
#define LOCKMON_F_USER_STACKS	0x200
#define LOCKMON_F_CGROUP_SYSTEMD 0x400	/* or of name=systemd; with neither, of cgroup2 */

/*
 * Dimensions: what tells rows apart, besides the lock type. The comments give the
 * form of each one's value in a row's key.
 */
#define LOCKMON_DIM_LOCK	0x001	/* u32, a label */
#define LOCKMON_DIM_ADDRESS	0x002	/* u64, the lock's address or its id */
#define LOCKMON_DIM_STACK	0x004	/* u32[], labels */
#define LOCKMON_DIM_TASK	0x008	/* struct lockmon_actor */
#define LOCKMON_DIM_PROCESS	0x010	/* struct lockmon_actor */
#define LOCKMON_DIM_CGROUP	0x020	/* u32, a label; an interrupt has none */
#define LOCKMON_DIM_CPU		0x040	/* u32, where the wait began */
#define LOCKMON_DIM_HOLDER	0x080	/* struct lockmon_actor */
#define LOCKMON_DIM_HOLDER_STACK 0x100	/* u32[], labels: where the holder spent the time */
/* u32, the id of a SAMPLE. It needs a temporary capture and CAP_SYS_PTRACE. */
#define LOCKMON_DIM_USER_STACK	0x200
#define LOCKMON_DIM_HOLDER_CGROUP 0x400	/* u32, a label */
#define LOCKMON_DIM_HOLDER_STATE 0x800	/* u32, enum lockmon_state */
#define LOCKMON_DIM_ALL		0xfff

/* Each of these implies LOCKMON_DIM_HOLDER. */
#define LOCKMON_HOLDER_DIMS	(LOCKMON_DIM_HOLDER | LOCKMON_DIM_HOLDER_STACK | \
				 LOCKMON_DIM_HOLDER_CGROUP | LOCKMON_DIM_HOLDER_STATE)

/* What a capture keeps unless it is told otherwise. */
#define LOCKMON_DEFAULT_DIMS	(LOCKMON_DIM_LOCK | LOCKMON_DIM_STACK | LOCKMON_DIM_CGROUP)

/* The type of the attribute that carries a dimension in a row's key. */
static inline unsigned int lockmon_dim_attr(__u64 dim)
{
	return __builtin_ctzll(dim) + 1;
}

/*
 * Which sources a capture uses, whatever other captures do. AUTO takes the locks'
 * tracepoints, or else the scheduler, and kprobes for the types that neither can
 * see. TRACEPOINT is the same without any kprobe.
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
	LOCKMON_TYPE_UNKNOWN,	/* the kernel reported flags that the module does not know */
	/* The rest are uninterruptible sleeps, which are told apart by their stacks. */
	LOCKMON_TYPE_BLOCKED_MISC,
	LOCKMON_TYPE_SOCKET,
	LOCKMON_TYPE_VMA,
	LOCKMON_TYPE_BLOCKED_FOLIO,
	LOCKMON_TYPE_BLOCKED_WRITEBACK,
	LOCKMON_TYPE_BLOCKED_BUFFER,
	LOCKMON_TYPE_BLOCKED_JOURNAL,
	LOCKMON_TYPE_BLOCKED_IO,
	LOCKMON_TYPE_BLOCKED_RCU,
	LOCKMON_TYPE_BLOCKED_THROTTLE,
	LOCKMON_TYPE_BLOCKED_WORK,
	LOCKMON_TYPE_BLOCKED_REMOTE,
	LOCKMON_TYPE_BLOCKED_TIMER,
	LOCKMON_TYPE_BLOCKED_VFORK,
	LOCKMON_TYPE_BLOCKED_FROZEN,
	LOCKMON_TYPE_COUNT
};

/* The types of blocked waits, which are the sleeps that are not for a lock. */
#define LOCKMON_BLOCKED_TYPES \
	(1U << LOCKMON_TYPE_BLOCKED_MISC | \
	 ((2U << LOCKMON_TYPE_BLOCKED_FROZEN) - (1U << LOCKMON_TYPE_BLOCKED_FOLIO)))
/* A task in one of these has asked to wait, so it matters only if it holds others up. */
#define LOCKMON_VOLUNTARY_TYPES \
	(1U << LOCKMON_TYPE_BLOCKED_TIMER | 1U << LOCKMON_TYPE_BLOCKED_VFORK | \
	 1U << LOCKMON_TYPE_BLOCKED_FROZEN)
/* The types that only the scheduler shows. */
#define LOCKMON_SLEEP_TYPES \
	(LOCKMON_BLOCKED_TYPES | 1U << LOCKMON_TYPE_SOCKET | 1U << LOCKMON_TYPE_VMA)

/* Why a wait could not be counted at all. */
enum lockmon_loss {
	LOCKMON_LOST_WAITERS,	/* too many tasks were waiting */
	LOCKMON_LOST_NESTED,	/* it began inside a probe, or inside too many other waits */
	LOCKMON_LOST_MISSED,	/* a kprobe or tracepoint did not run */
	LOCKMON_LOST_OVERFLOW,	/* no table had room for it, or for the stack that gives its type */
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
 * @LOCKMON_LABEL_CACHE: a slab cache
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
	LOCKMON_LABEL_CACHE,
};

/* Which dimensions a row kept when room ran out. Reports show the rest as "other". */
enum lockmon_detail {
	LOCKMON_DETAIL_FULL,
	LOCKMON_DETAIL_CGROUP,	/* type, lock and cgroup */
	LOCKMON_DETAIL_LOCK,	/* type and lock */
	LOCKMON_DETAIL_TYPE,
};

/* Who waits for a lock, or holds it. */
enum lockmon_actor_kind {
	LOCKMON_ACTOR_UNKNOWN,
	LOCKMON_ACTOR_TASK,
	LOCKMON_ACTOR_SOFTIRQ,
	LOCKMON_ACTOR_HARDIRQ,
	LOCKMON_ACTOR_NMI,
	LOCKMON_ACTOR_READERS,
	LOCKMON_ACTOR_PROBABLE_TASK,	/* a holder that the lock itself does not name */
};

/* What a task is doing. */
enum lockmon_state {
	LOCKMON_STATE_UNKNOWN,
	LOCKMON_STATE_RUNNING,
	LOCKMON_STATE_RUNNABLE,		/* waiting for a CPU */
	LOCKMON_STATE_THROTTLED,	/* its cgroup has used up its CPU time */
	LOCKMON_STATE_SLEEPING,
	LOCKMON_STATE_BLOCKED,		/* asleep uninterruptibly */
	LOCKMON_STATE_COUNT
};

/* @id and @comm are for a task only. @comm is any bytes, padded with NULs. */
struct lockmon_actor {
	__u32 kind;
	__u32 id;
	char comm[LOCKMON_COMM_LEN];
};

/* Which CPU, node or process an instance of a lock belongs to. */
enum lockmon_place {
	LOCKMON_PLACE_UNKNOWN,
	LOCKMON_PLACE_CPU,
	LOCKMON_PLACE_NODE,
	LOCKMON_PLACE_PROCESS,
};

/* @min and @max mean nothing while @count is 0. */
struct lockmon_times {
	__u64 count;
	__u64 total;
	__u64 min;
	__u64 max;
};

/**
 * struct lockmon_stall - an episode in which waits for one lock, or one task's blocked wait,
 * passed the capture's threshold. Shorter waits are no part of it.
 * @id: tells it from the capture's other stalls
 * @began: the moment when its first wait began
 * @until: when its last one ended, or the present
 * @updated: when anything about it last changed
 * @total: the time in all its waits
 * @longest: the time in the longest
 * @waiters: how many waits there were
 * @flags: LOCKMON_STALL_*
 */
struct lockmon_stall {
	__u64 id;
	__u64 began;
	__u64 until;
	__u64 updated;
	__u64 total;
	__u64 longest;
	__u32 waiters;
	__u32 flags;
};

#define LOCKMON_STALL_ONGOING	0x1
#define LOCKMON_STALL_DEADLOCK	0x2	/* the chain of holders ends in a cycle */

/*
 * Histograms have two buckets to each doubling. Bucket 0 is for waits under
 * 64 ns, then come 64, 96, 128, 192 and so on. The last, from 137 s, has no end.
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

#define LOCKMON_SAMPLE_BYTES	16000
#define LOCKMON_SAMPLE_REGS	33

/*
 * A waiter's user-space registers, by DWARF number. x86-64 has 17, with rsp at 7 and
 * rip at 16. arm64 has x0 to x30, sp at 31 and pc at 32. 32-bit tasks are not sampled.
 */
struct lockmon_sample {
	__u64 time;
	__u32 id;
	__u32 pid;
	__u32 tid;
	__u32 shift;	/* the wait had a chance of 1 in 2^shift of being sampled */
	__u64 regs[LOCKMON_SAMPLE_REGS];
};

#endif /* _UAPI_LOCKMON_H */
