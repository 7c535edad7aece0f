/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The netlink protocol. Include lockmon.h, which defines the values named here.
 *
 * The module registers the generic netlink family "lockmon" in every network
 * namespace. Each command needs CAP_PERFMON or CAP_SYS_ADMIN in the initial
 * user namespace. Each refusal comes with an extack message fit to show a
 * person. Integers are in host order. 64-bit values and structures are only
 * 4-byte aligned in a message, so copy them out.
 *
 * The protocol grows without a new version number. Every value is an attribute of
 * its own, and one that is absent stands for zero or unknown. A later module may
 * send records, attributes, dimensions, lock types and enum values that a reader
 * does not know. The reader skips them, and tells its user that it did. It skips
 * the whole of a row whose lock type it does not know, and adds up the rows that
 * differ only in a dimension that it does not know. The module does not skip: it
 * refuses a request that it cannot honour in full.
 *
 * Process and thread ids, going in or out, are those of the requester's pid
 * namespace. A task that has none there has id 0.
 *
 * Kernel addresses pass, in either direction, only if the requester has
 * CAP_SYSLOG, kptr_restrict is below 2 and lockdown is not at confidentiality.
 * Anyone else gets no address for a symbol, and gets an id for a lock. The id is a
 * keyed hash with its top bit clear, and is stable until the module is unloaded.
 */
#ifndef _UAPI_LOCKMON_NETLINK_H
#define _UAPI_LOCKMON_NETLINK_H

#define LOCKMON_FAMILY		"lockmon"
/*
 * This goes in each request's genlmsghdr. HELLO is answered whatever the version,
 * and its PROTOCOL and VERSION never change, so that a mismatch can be explained.
 */
#define LOCKMON_PROTOCOL	2

/* A receive buffer of this size holds any message. */
#define LOCKMON_RECV_SIZE	32768

/**
 * enum lockmon_cmd - requests
 * @LOCKMON_CMD_HELLO: Replies with PROTOCOL, VERSION, FEATURES, DIMS (those that
 *	this module can keep), TYPES (those that this kernel has a source for),
 *	CLASSES (each lock name that the module gives, other than symbols and
 *	caches) and, if addresses may pass, ANCHOR.
 * @LOCKMON_CMD_START: Starts a capture, named if NAME is given. A socket owns
 *	one temporary capture at most. Takes DIMS, DEPTH, ROWS, PROBE, NOTE,
 *	DELAYS, EVENTS_ONLY, RETEST, THRESHOLD and the filters TYPES, CPUS, PIDS, TIDS,
 *	CGROUPS, SUBPATHS, RANGES, CLASSES and MIN_WAIT. A wait must pass every filter given,
 *	except that PIDS and TIDS form one filter, as do RANGES and CLASSES. Replies with
 *	CAPTURE.
 * @LOCKMON_CMD_STOP: Ends the capture NAME, or the socket's own.
 * @LOCKMON_CMD_STATUS: A dump, with one CAPTURE in each message.
 * @LOCKMON_CMD_READ: A dump of the capture NAME, or the socket's own, as it
 *	stood when the request came. READ_FLAGS chooses the content. Each
 *	message holds one record: CAPTURE first, then the others in any order,
 *	except that a LABEL comes before its first use. The reader may take as
 *	long as it likes, and holds nobody up.
 * @LOCKMON_CMD_SCAN: A dump of the waits in progress, as WAIT records, in the
 *	same form. It finds them by looking at every task, and needs no capture. If
 *	the capture NAME or the socket's own is running, that adds its spinning
 *	waits, and says when the others began. Of the CAPTURE record, only NOW, DEPTH
 *	and FEATURES are sent. It creates no thread, and waits for no lock or CPU.
 * @LOCKMON_CMD_STALLS: A dump of the capture's log, as STALL records, in the same
 *	form. It too waits for no CPU.
 * @LOCKMON_CMD_AWAIT: Asks for one empty reply, with this request's sequence number,
 *	once a stall has begun, grown long or ended, or a capture has stopped, after the
 *	moment SINCE. The acknowledgement does not wait for that.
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
	LOCKMON_CMD_SCAN,
	LOCKMON_CMD_STALLS,
	LOCKMON_CMD_AWAIT,
};

/**
 * enum lockmon_attr - top-level attributes
 * @LOCKMON_A_PROTOCOL: u32
 * @LOCKMON_A_VERSION: string, the module's release
 * @LOCKMON_A_FEATURES: u32, LOCKMON_F_*
 * @LOCKMON_A_ANCHOR: u64, the address of sprint_symbol(), by which to relocate
 *	a symbol file
 * @LOCKMON_A_NAME: string of letters, digits, '_', '-' and '.'
 * @LOCKMON_A_DIMS: u64, LOCKMON_DIM_*
 * @LOCKMON_A_DEPTH: u32, frames kept, counting those in locking code
 * @LOCKMON_A_ROWS: u32, rows in the store; by default, what fits the budget
 * @LOCKMON_A_PROBE: u32, enum lockmon_probe
 * @LOCKMON_A_NOTE: bytes that the module keeps for any later reader, and never
 *	interprets. Since any reader gets them, they must hold no kernel address.
 * @LOCKMON_A_TYPES: u64, a bit for each enum lockmon_type
 * @LOCKMON_A_CPUS: u32[], CPUs on which a wait may begin
 * @LOCKMON_A_PIDS: u32[], processes, with all that they start from now on
 * @LOCKMON_A_TIDS: u32[], threads
 * @LOCKMON_A_CGROUPS: u64[], cgroup ids (inode numbers), with descendants. FEATURES
 *	says in which hierarchy. The filter follows each one's path from then on.
 * @LOCKMON_A_RANGES: struct lockmon_range[], lock addresses. One that is in a module
 *	follows its symbol when the module is loaded again.
 * @LOCKMON_A_CLASSES: strings end to end, each with its NUL. In HELLO's reply,
 *	an empty string comes before the names that are only known once a wait is
 *	over. A filter cannot take those, so the reader must filter by them itself.
 *	A filter also takes "&NAME", for any lock in the slab cache of that name.
 * @LOCKMON_A_MIN_WAIT: u64, shorter waits are left out
 * @LOCKMON_A_DELAYS: struct lockmon_delay[]. Needs CAP_SYS_ADMIN, a temporary
 *	capture and no lockdown. All delays together take at most a fifth of the
 *	time, and cease ten minutes into the capture.
 * @LOCKMON_A_READ_FLAGS: u32, LOCKMON_READ_*
 * @LOCKMON_A_CAPTURE: nest of enum lockmon_capture_attr
 * @LOCKMON_A_LABEL: nest of enum lockmon_label_attr
 * @LOCKMON_A_ROW: nest of enum lockmon_row_attr
 * @LOCKMON_A_WAIT: a single wait in progress: a nest of enum lockmon_row_attr,
 *	with BEGAN in place of the figures. Its key has every dimension but the user
 *	stack, and the holder is the one at this moment.
 * @LOCKMON_A_SAMPLE: nest of enum lockmon_sample_attr
 * @LOCKMON_A_EVENTS_ONLY: a flag. Count just the waits that the locks'
 *	tracepoints report, or would if the kernel had them.
 * @LOCKMON_A_RETEST: a flag. Test all the sources with staged waits, even those
 *	that have passed before.
 * @LOCKMON_A_THRESHOLD: u64, how long any wait must be to make a stall
 * @LOCKMON_A_STALL: a nest of enum lockmon_row_attr, with STALL in place of the
 *	figures. Its key is that of the longest wait, and has no holder.
 * @LOCKMON_A_SINCE: u64, a moment
 * @LOCKMON_A_WANT_IDS: a flag, for READ, SCAN and STALLS. Send no address for a
 *	frame, and an id for a lock, even if addresses may pass.
 * @LOCKMON_A_SUBPATHS: strings end to end, one for each of CGROUPS. Each is added to
 *	that cgroup's path, to name a cgroup that need not exist yet. It is empty, or
 *	begins with a slash.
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
	LOCKMON_A_EVENTS_ONLY,
	LOCKMON_A_RETEST,
	LOCKMON_A_THRESHOLD,
	LOCKMON_A_STALL,
	LOCKMON_A_SINCE,
	LOCKMON_A_WANT_IDS,
	LOCKMON_A_SUBPATHS,
	LOCKMON_A_COUNT
};

/* Finished waits, as ROW records. */
#define LOCKMON_READ_ROWS	0x1
/* The same, and SAMPLE records; the module then forgets both. For temporary captures. */
#define LOCKMON_READ_DRAIN	0x2
/* Waits in progress, as ROW records with IN_PROGRESS. No read holds a wait twice. */
#define LOCKMON_READ_IN_PROGRESS 0x4
/*
 * No sum of finished waits by type, lock or lock and cgroup is less than in an earlier such read,
 * unless it is absent. Once one has been merged into 'other', its later waits are sent there too.
 */
#define LOCKMON_READ_COUNTERS	0x8
#define LOCKMON_READ_ALL	0xf

enum lockmon_capture_attr {
	LOCKMON_C_UNSPEC,
	LOCKMON_C_NAME,		/* string; absent if the capture is temporary */
	LOCKMON_C_NOTE,		/* as given to START */
	LOCKMON_C_ID,		/* u64, random: tells this capture from any other */
	LOCKMON_C_STARTED,	/* u64, a moment */
	LOCKMON_C_NOW,		/* u64, the moment of this read */
	LOCKMON_C_LOST,		/* u64[], by enum lockmon_loss, since the start */
	LOCKMON_C_MIN_WAIT,	/* u64 */
	LOCKMON_C_MEMORY,	/* u64, the most that it will take, in bytes */
	LOCKMON_C_DIMS,		/* u64 */
	LOCKMON_C_DEPTH,	/* u32 */
	LOCKMON_C_ROWS,		/* u32, in the store now */
	LOCKMON_C_MAX_ROWS,	/* u32 */
	LOCKMON_C_COVERED,	/* u64, the types of which no wait is missing */
	LOCKMON_C_BY_KPROBE,	/* u64, the types that come from kprobes */
	LOCKMON_C_FEATURES,	/* u32, as HELLO would give this reader */
	LOCKMON_C_OWNER_PID,	/* u32, who started it */
	LOCKMON_C_SAMPLED,	/* u64, the types whose spinning is also sampled */
	LOCKMON_C_BY_SCHEDULER,	/* u64, the lock types that come from the scheduler */
	LOCKMON_C_UNVERIFIED,	/* u64, covered types for which no staged wait has been seen */
	LOCKMON_C_TESTING,	/* a flag: waits are still being staged */
	LOCKMON_C_STALLS,	/* u64, since the start, whether or not the log still has them */
	/* u64, time in lock waits that lost their caller or cgroup while they were recent */
	LOCKMON_C_DETAIL_LOST,
	/* These three are for a named capture with a filter that can match nothing at present. */
	LOCKMON_C_NO_CGROUP,	/* string: the first path that has no cgroup */
	LOCKMON_C_NO_LOCK,	/* string: the first lock whose module is gone; may be empty */
	LOCKMON_C_NO_TASK,	/* a flag: all of the tasks have exited */
	LOCKMON_C_COUNT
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
	LOCKMON_L_ADDRESS,	/* u64, for FRAME, PERCPU and STATIC, if it may pass */
	LOCKMON_L_INNER,	/* flag: it is the spinlock inside that lock; add ".wait_lock" */
	LOCKMON_L_COUNT
};

/**
 * enum lockmon_row_attr - a row's key and figures
 * @LOCKMON_R_TYPE: u32, enum lockmon_type
 * @LOCKMON_R_DETAIL: u32, enum lockmon_detail
 * @LOCKMON_R_KEY: a nest with an attribute for each dimension: see
 *	lockmon_dim_attr(). A stack is innermost first. It starts in locking or
 *	tracing code, and an interrupt's stack ends at the interrupt's entry.
 * @LOCKMON_R_CACHE: u32, a label: the slab cache of a lock that is named by its
 *	class. It is absent if the row has lost detail.
 * @LOCKMON_R_PLACE: u32, enum lockmon_place. It goes with the address, but not
 *	every row of that address knows it.
 * @LOCKMON_R_PLACE_ID: u32, the CPU, node or process
 * @LOCKMON_R_WAIT: struct lockmon_times, of whole waits
 * @LOCKMON_R_SPIN: the same, for the part of each mutex wait spent spinning
 * @LOCKMON_R_SLEEP: the same, for the rest of each mutex wait that slept
 * @LOCKMON_R_HOLD: the same, for holds that began and ended within one wait.
 *	Only captures that keep holders have it.
 * @LOCKMON_R_FAILED: u64, waits that did not get the lock
 * @LOCKMON_R_BEGAN: u64, the moment when the longest wait began
 * @LOCKMON_R_WORST: struct lockmon_actor, who made the longest wait
 * @LOCKMON_R_HISTOGRAM: a u64 mask of buckets, then a u64 count for each
 * @LOCKMON_R_IN_PROGRESS: a flag. These waits have not ended, so their times are
 *	those so far, and there is no histogram.
 * @LOCKMON_R_SAMPLED: u64, time spent spinning, as sampled from the timer tick.
 *	It is in no other figure.
 * @LOCKMON_R_WORKQUEUE: string, what the holder was working for, if it is a kworker
 * @LOCKMON_R_FOUND: a flag, in a WAIT. No capture saw it begin, so BEGAN is only
 *	the latest moment at which it can have.
 * @LOCKMON_R_LOCK_PROCESS: struct lockmon_actor, not in a ROW: whose mmap_lock it is
 * @LOCKMON_R_FROZEN: string, not in a ROW: the lock is that of a frozen file system,
 *	and this is the name of its device
 * @LOCKMON_R_DEVICE: u32, with FROZEN: the device's number, as stat() gives it
 * @LOCKMON_R_STALL: struct lockmon_stall
 * @LOCKMON_R_HOLDER: in a STALL, a nest like a WAIT, with no BEGAN. The holder in its
 *	key is the task that held the lock for most of the stall. The rest is the wait
 *	that this task was in itself; if it was in none, the type is UNKNOWN.
 * @LOCKMON_R_CULPRIT: the same, for the task at the end of the chain of holders
 *
 * Rows may repeat a key, and the reader adds them up.
 *
 * With holders, a wait's time is split among several rows. The row with the largest
 * part gets the count, minimum, maximum and histogram entry of the whole wait, and
 * the others only add to their totals. Sums over holders are therefore exact, but a
 * row may have time and no count.
 */
enum lockmon_row_attr {
	LOCKMON_R_UNSPEC,
	LOCKMON_R_TYPE,
	LOCKMON_R_DETAIL,
	LOCKMON_R_KEY,
	LOCKMON_R_CACHE,
	LOCKMON_R_PLACE,
	LOCKMON_R_PLACE_ID,
	LOCKMON_R_WAIT,
	LOCKMON_R_SPIN,
	LOCKMON_R_SLEEP,
	LOCKMON_R_HOLD,
	LOCKMON_R_FAILED,
	LOCKMON_R_BEGAN,
	LOCKMON_R_WORST,
	LOCKMON_R_HISTOGRAM,
	LOCKMON_R_IN_PROGRESS,
	LOCKMON_R_SAMPLED,
	LOCKMON_R_WORKQUEUE,
	LOCKMON_R_FOUND,
	LOCKMON_R_LOCK_PROCESS,
	LOCKMON_R_FROZEN,
	LOCKMON_R_DEVICE,
	LOCKMON_R_STALL,
	LOCKMON_R_HOLDER,
	LOCKMON_R_CULPRIT,
	LOCKMON_R_COUNT
};

/*
 * A waiter's user-space state, taken as its wait began. A sample is sent once, no
 * later than the read that holds the finished row that uses it. Waits are sampled
 * at random, with a chance that falls when a CPU reaches its rate limit or the buffers fill.
 */
enum lockmon_sample_attr {
	LOCKMON_S_UNSPEC,
	LOCKMON_S_INFO,		/* struct lockmon_sample */
	LOCKMON_S_STACK,	/* bytes, from the stack pointer up */
	LOCKMON_S_COUNT
};

#endif /* _UAPI_LOCKMON_NETLINK_H */
