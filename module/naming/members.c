// SPDX-License-Identifier: GPL-2.0
#include <linux/buffer_head.h>
#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/jbd2.h>
#include <linux/memcontrol.h>
#include <linux/pipe_fs_i.h>
#include <linux/rmap.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/shmem_fs.h>
#include <net/af_unix.h>
#include <net/inet_connection_sock.h>

#include "naming/members.h"
#include "naming/typecheck.h"

enum family { RAW_SPINLOCK, SPINLOCK, RWLOCK, MUTEX, RWSEM, PERCPU_RWSEM };

/*
 * An object is of a type if it is in the cache of that type's name, with no other
 * merged into it, or if it passes the type's proof.
 */
struct object_type {
	size_t size;
	const char *cache_name;
	bool (*check)(struct lm_object object);
	/* The cache, once it has been met. */
	const struct kmem_cache *cache;
	/* It is one large lock and no more. Nothing else in a cache that small has such a lock. */
	bool is_bare;
	/* It may lie anywhere in its slab object, and is found by the inode at @inode_offset. */
	bool has_inode;
	size_t inode_offset;
};

#define OBJECT_TYPE(name, cache_name, check) \
	static struct object_type name##_type = { sizeof(struct name), cache_name, check }

OBJECT_TYPE(anon_vma, "anon_vma", NULL);
OBJECT_TYPE(dentry, "dentry", lm_is_dentry);
OBJECT_TYPE(file, "filp", lm_is_file);
OBJECT_TYPE(files_struct, NULL, lm_is_files);
OBJECT_TYPE(fs_struct, "fs_cache", lm_is_fs);
OBJECT_TYPE(inet_connection_sock, NULL, lm_is_tcp_sock);
OBJECT_TYPE(journal_head, "jbd2_journal_head", NULL);
OBJECT_TYPE(journal_s, NULL, lm_is_journal);
OBJECT_TYPE(mm_struct, "mm_struct", lm_is_mm);
OBJECT_TYPE(pid, "pid", NULL);
OBJECT_TYPE(pipe_inode_info, NULL, lm_is_pipe);
OBJECT_TYPE(seq_file, "seq_file", lm_is_seq_file);
OBJECT_TYPE(shmem_inode_info, "shmem_inode_cache", NULL);
OBJECT_TYPE(sighand_struct, "sighand_cache", NULL);
OBJECT_TYPE(signal_struct, "signal_cache", lm_is_signal);
OBJECT_TYPE(sock, NULL, lm_is_sock);
OBJECT_TYPE(super_block, NULL, lm_is_super_block);
OBJECT_TYPE(unix_sock, NULL, lm_is_unix_sock);
#if defined(CONFIG_MEMCG) && defined(LM_HAVE_LRUVEC_LOCK)
OBJECT_TYPE(mem_cgroup_per_node, NULL, lm_is_memcg_node);
#endif
#ifdef LM_HAVE_VMA_LOCK
static struct object_type vma_lock_type = { sizeof(struct vma_lock), "vma_lock", .is_bare = true };
#endif
/* A task's slot is cut short of the FPU state that this machine does not use. */
static struct object_type task_struct_type = {
	offsetof(struct task_struct, thread), "task_struct", lm_is_task
};

static struct object_type inode_type = { .has_inode = true };
static struct object_type socket_alloc_type = {
	.check = lm_is_socket_inode,
	.has_inode = true,
	.inode_offset = offsetof(struct socket_alloc, vfs_inode),
};

/* Objects that start with their only lock, and whose structure is private. */
static struct object_type page_table_type = { sizeof(spinlock_t), "page->ptl" };
static struct object_type cache_node_type = { sizeof(spinlock_t), "kmem_cache_node" };

struct member {
	const char *name;
	struct object_type *object_type;
	unsigned int offset;
	enum family family;
};

#define FAMILY(lock) _Generic((lock),			\
	raw_spinlock_t : RAW_SPINLOCK,			\
	spinlock_t : SPINLOCK,				\
	rwlock_t : RWLOCK,				\
	struct mutex : MUTEX,				\
	struct rw_semaphore : RWSEM,			\
	struct percpu_rw_semaphore : PERCPU_RWSEM)

#define NAMED(name, type, field) \
	{ name, &type##_type, offsetof(struct type, field), FAMILY(((struct type *)0)->field) }
#define MEMBER(type, field)	NAMED(#type "." #field, type, field)
/* A queue is known by its own name, not its lock's. */
#define QUEUE(type, field)	NAMED(#type "." #field, type, field.lock)

static const struct member members[] = {
	[LM_CLASS_MMAP_LOCK / 2] = NAMED("mmap_lock", mm_struct, mmap_lock),
	[LM_CLASS_SIGLOCK / 2] = NAMED("siglock", sighand_struct, siglock),
	[LM_CLASS_PAGE_TABLE / 2] = { "page.ptl", &page_table_type, 0, SPINLOCK },
	{ "kmem_cache_node.list_lock", &cache_node_type, 0, SPINLOCK },

	MEMBER(mm_struct, page_table_lock),
	MEMBER(mm_struct, arg_lock),
	MEMBER(anon_vma, rwsem),
#ifdef LM_HAVE_VMA_LOCK
	MEMBER(vma_lock, lock),
#endif
#if defined(CONFIG_MEMCG) && defined(LM_HAVE_LRUVEC_LOCK)
	NAMED("lruvec.lru_lock", mem_cgroup_per_node, lruvec.lru_lock),
#endif

	MEMBER(task_struct, pi_lock),
	MEMBER(task_struct, alloc_lock),
#ifdef LM_HAVE_BLOCKED_LOCK
	MEMBER(task_struct, blocked_lock),
#endif
	QUEUE(sighand_struct, signalfd_wqh),
	QUEUE(signal_struct, wait_chldexit),
	QUEUE(signal_struct, stats_lock),
	MEMBER(signal_struct, cred_guard_mutex),
#ifdef LM_HAVE_EXEC_UPDATE_LOCK
	MEMBER(signal_struct, exec_update_lock),
#endif
	MEMBER(pid, lock),
	QUEUE(pid, wait_pidfd),
	MEMBER(files_struct, file_lock),
#if defined(LM_HAVE_FS_LOCK)
	MEMBER(fs_struct, lock),
#elif defined(LM_HAVE_FS_SEQLOCK)
	QUEUE(fs_struct, seq),
#endif

	MEMBER(inode, i_rwsem),
	MEMBER(inode, i_lock),
	NAMED("address_space.i_mmap_rwsem", inode, i_data.i_mmap_rwsem),
	NAMED("address_space.i_pages", inode, i_data.i_pages.xa_lock),
#ifdef LM_HAVE_INVALIDATE_LOCK
	NAMED("address_space.invalidate_lock", inode, i_data.invalidate_lock),
#endif
#if defined(LM_HAVE_I_PRIVATE_LOCK)
	NAMED("address_space.i_private_lock", inode, i_data.i_private_lock),
#elif defined(LM_HAVE_PRIVATE_LOCK)
	NAMED("address_space.private_lock", inode, i_data.private_lock),
#endif
	MEMBER(shmem_inode_info, lock),
	NAMED("dentry.d_lock", dentry, d_lockref.lock),
	MEMBER(file, f_pos_lock),
	MEMBER(file, f_lock),
	MEMBER(seq_file, lock),
	MEMBER(super_block, s_umount),
	MEMBER(super_block, s_vfs_rename_mutex),
	MEMBER(super_block, s_sync_lock),
	MEMBER(super_block, s_inode_list_lock),
	MEMBER(super_block, s_inode_wblist_lock),
	NAMED("super_block.s_writers", super_block, s_writers.rw_sem[0]),
	NAMED("super_block.s_writers", super_block, s_writers.rw_sem[1]),
	NAMED("super_block.s_writers", super_block, s_writers.rw_sem[2]),
	MEMBER(journal_head, b_state_lock),
	MEMBER(journal_s, j_state_lock),
	MEMBER(journal_s, j_list_lock),
	MEMBER(journal_s, j_revoke_lock),
	MEMBER(journal_s, j_checkpoint_mutex),
	QUEUE(journal_s, j_wait_transaction_locked),
	QUEUE(journal_s, j_wait_done_commit),
	QUEUE(journal_s, j_wait_commit),
	QUEUE(journal_s, j_wait_updates),
	MEMBER(pipe_inode_info, mutex),
	QUEUE(pipe_inode_info, rd_wait),
	QUEUE(pipe_inode_info, wr_wait),

	NAMED("socket.wq", socket_alloc, socket.wq.wait.lock),
	NAMED("sock.sk_lock", sock, sk_lock.slock),
	QUEUE(sock, sk_lock.wq),
	QUEUE(sock, sk_receive_queue),
	QUEUE(sock, sk_write_queue),
	QUEUE(sock, sk_error_queue),
	MEMBER(sock, sk_callback_lock),
	MEMBER(unix_sock, lock),
	MEMBER(unix_sock, iolock),
	MEMBER(unix_sock, bindlock),
	NAMED("unix_sock.peer_wq", unix_sock, peer_wq.wait.lock),
	NAMED("request_sock_queue.rskq_lock", inet_connection_sock, icsk_accept_queue.rskq_lock),
};

/* A way to wait for a lock: at which offset in it, and under which types. */
struct facet {
	u16 offset;
	u16 types;
	bool inner;
};

#define MAX_FACETS 3
#define INNER(offset) { offset, LM_TYPE(SPINLOCK), true }

static const struct facet facets[][MAX_FACETS] = {
	[RAW_SPINLOCK] = { { 0, LM_TYPE(SPINLOCK) } },
#ifdef CONFIG_PREEMPT_RT
	[SPINLOCK] = { { 0, LM_TYPE(RT_MUTEX) }, INNER(0) },
	[MUTEX] = { { 0, LM_TYPE(RT_MUTEX) }, INNER(0) },
	[RWLOCK] = { { 0, LM_RT_RW_TYPES }, { LM_RWBASE_INNER, LM_TYPE(RT_MUTEX) },
		     INNER(LM_RWBASE_INNER) },
	[RWSEM] = { { 0, LM_RT_RW_TYPES }, { LM_RWBASE_INNER, LM_TYPE(RT_MUTEX) },
		    INNER(LM_RWBASE_INNER) },
#else
	[SPINLOCK] = { { 0, LM_TYPE(SPINLOCK) } },
	[MUTEX] = { { 0, LM_TYPE(MUTEX) }, INNER(LM_MUTEX_INNER) },
	[RWLOCK] = { { 0, LM_RWLOCK_TYPES } },
	[RWSEM] = { { 0, LM_RWSEM_TYPES }, INNER(LM_RWSEM_INNER) },
#endif
	[PERCPU_RWSEM] = { { 0, LM_PCPU_TYPES }, INNER(LM_PCPU_INNER) },
};

/* A facet of a member, on a list of those to try. */
struct candidate {
	const struct candidate *next;
	struct object_type *object_type;
	int offset;	/* from the object's start, or from its inode */
	u16 types;
	u16 class;
};

#define OFFSET_LISTS 512

static struct candidate candidates[ARRAY_SIZE(members) * MAX_FACETS];
static const struct candidate *by_offset[OFFSET_LISTS];
/* Each filesystem embeds its inodes at an offset of its own, so these go by type. */
static struct candidate inode_candidates[LOCKMON_TYPE_COUNT][10];

/* Locks are aligned, which leaves a bit to keep the many spinlocks apart from the rest. */
static unsigned int offset_list(unsigned int offset, bool spinlock)
{
	return (offset / sizeof(u16) + spinlock) % OFFSET_LISTS;
}

static void add_inode_candidate(const struct candidate *candidate)
{
	unsigned long types = candidate->types;
	unsigned int type, i;

	for_each_set_bit(type, &types, LOCKMON_TYPE_COUNT) {
		/* The last one stays empty, to end the list. */
		for (i = 0; i < ARRAY_SIZE(inode_candidates[type]) - 1; i++) {
			if (!inode_candidates[type][i].types) {
				inode_candidates[type][i] = *candidate;
				break;
			}
		}
	}
}

void lm_members_init(void)
{
	struct candidate *candidate = candidates;
	unsigned int i, j, list;

	BUILD_BUG_ON(ARRAY_SIZE(members) * 2 > LM_MAX_CLASSES);
	for (i = 0; i < ARRAY_SIZE(members); i++) {
		const struct facet *facet = facets[members[i].family];

		for (j = 0; j < MAX_FACETS && facet[j].types; j++, candidate++) {
			candidate->object_type = members[i].object_type;
			candidate->offset = members[i].offset + facet[j].offset;
			candidate->types = facet[j].types;
			candidate->class = 2 * i + facet[j].inner;
			if (candidate->object_type->has_inode) {
				candidate->offset -= candidate->object_type->inode_offset;
				add_inode_candidate(candidate);
				continue;
			}
			list = offset_list(candidate->offset, candidate->types == LM_TYPE(SPINLOCK));
			candidate->next = by_offset[list];
			by_offset[list] = candidate;
		}
	}
}

void lm_members_forget_caches(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(members); i++)
		WRITE_ONCE(members[i].object_type->cache, NULL);
}

bool lm_class_name(unsigned int class, char name[LM_CLASS_NAME_LEN])
{
	bool inner = class % 2;
	unsigned int i;

	if (class / 2 >= ARRAY_SIZE(members))
		return false;
	snprintf(name, LM_CLASS_NAME_LEN, "%s%s", members[class / 2].name,
		 inner ? ".wait_lock" : "");
	for (i = 0; i < MAX_FACETS; i++)
		if (facets[members[class / 2].family][i].inner == inner)
			return true;
	return false;
}

static bool is_of_type(struct lm_object object, struct object_type *type)
{
	const struct kmem_cache *cache = READ_ONCE(type->cache);

	if (lm_cache_size(object.cache) < type->size)
		return false;
	if (!cache && type->cache_name && !strcmp(lm_cache_name(object.cache), type->cache_name)) {
		cache = object.cache;
		WRITE_ONCE(type->cache, cache);
	}
	if (cache && cache != object.cache)
		return false;
	if (cache && (!lm_cache_is_merged(cache) || type->is_bare))
		return true;
	return type->check && type->check(object);
}

static int inode_class(struct lm_object object, unsigned long lock, enum lockmon_type type)
{
	const struct candidate *candidate;
	struct lm_object inode = object;

	if (lm_cache_size(object.cache) < sizeof(struct inode))
		return -1;
	for (candidate = *(inode_candidates + type); candidate->types; candidate++) {
		inode.start = lock - candidate->offset;
		if (inode.start - object.start <= lm_cache_size(object.cache) - sizeof(struct inode) &&
		    IS_ALIGNED(inode.start, sizeof(long)) && lm_is_inode(inode) &&
		    (!candidate->object_type->check || candidate->object_type->check(inode)))
			return candidate->class;
	}
	return -1;
}

int lm_member_class(struct lm_object object, unsigned long lock, enum lockmon_type type)
{
	unsigned int offset = lock - object.start;
	const struct candidate *candidate;

	candidate = by_offset[offset_list(offset, type == LOCKMON_TYPE_SPINLOCK)];
	for (; candidate; candidate = candidate->next)
		if (candidate->offset == offset && lm_types_have(candidate->types, type) &&
		    is_of_type(object, candidate->object_type))
			return candidate->class;
	return inode_class(object, lock, type);
}
