/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The members of kernel structures that lockmon names. Only members.c includes this, as
 * member_list.tried.h, and reads it in process context. Probes use its object types.
 *
 * To add a member, add one line. The build leaves out each line that does not compile
 * against the target's headers, so a kernel that lacks a member, or has changed its type,
 * loses only that name. For that to work, every entry must stay on one line.
 */
#ifndef LM_NAMING_MEMBER_LIST_H
#define LM_NAMING_MEMBER_LIST_H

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

#include "probe/naming/members.h"
#include "probe/naming/typecheck.h"

#define DEFINE_TYPE(name, ...) \
	static struct lm_object_type name##_type __maybe_unused = { __VA_ARGS__ }
/* A structure, the name of its own slab cache (or NULL), and its type check (or NULL). */
#define OBJECT_TYPE(name, cache_name, check) \
	DEFINE_TYPE(name, sizeof(struct name), cache_name, check)
#define EMBEDS_INODE(name, field) .has_inode = true, .inode_offset = offsetof(struct name, field)

OBJECT_TYPE(anon_vma, "anon_vma", NULL);
OBJECT_TYPE(dentry, "dentry", lm_is_dentry);
OBJECT_TYPE(file, "filp", lm_is_file);
OBJECT_TYPE(files_struct, NULL, lm_is_files);
OBJECT_TYPE(fs_struct, "fs_cache", lm_is_fs);
OBJECT_TYPE(inet_connection_sock, NULL, lm_is_tcp_sock);
OBJECT_TYPE(journal_head, "jbd2_journal_head", NULL);
OBJECT_TYPE(journal_s, NULL, lm_is_journal);
OBJECT_TYPE(mem_cgroup_per_node, NULL, lm_is_memcg_node);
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
DEFINE_TYPE(vma_lock, sizeof(struct vma_lock), "vma_lock", .is_bare = true);
/* A task's slot is smaller than the structure, by the FPU state that this machine lacks. */
DEFINE_TYPE(task_struct, offsetof(struct task_struct, thread), "task_struct", lm_is_task);
DEFINE_TYPE(inode, .has_inode = true);
DEFINE_TYPE(socket_alloc, .check = lm_is_socket_inode, EMBEDS_INODE(socket_alloc, vfs_inode));
/* These two structures are private to the kernel, but start with their only lock. */
DEFINE_TYPE(page_table, sizeof(spinlock_t), "page->ptl");
DEFINE_TYPE(cache_node, sizeof(spinlock_t), "kmem_cache_node");

/* The C type of a lock. */
enum family { RAW_SPINLOCK, SPINLOCK, RWLOCK, MUTEX, RWSEM, PERCPU_RWSEM };

struct member {
	const char *name;	/* NULL if a numbered member was left out */
	struct lm_object_type *object_type;
	unsigned int offset;
	enum family family;
};

/* This does not compile for a member that is not a lock, so such a member is left out. */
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
/* The lock of a queue is reported under the queue's name. */
#define QUEUE(type, field)	NAMED(#type "." #field, type, field.lock)
#define NUMBERED(class, ...) \
	[(class) / 2] = NAMED(__VA_ARGS__)

static const struct member members[] = {
	NUMBERED(LM_CLASS_MMAP_LOCK, "mmap_lock", mm_struct, mmap_lock),
	/* Only kernels before 5.10 call it by this name. */
	NUMBERED(LM_CLASS_MMAP_LOCK, "mmap_lock", mm_struct, mmap_sem),

	NUMBERED(LM_CLASS_SIGLOCK, "siglock", sighand_struct, siglock),
	[LM_CLASS_PAGE_TABLE / 2] = { "page.ptl", &page_table_type, 0, SPINLOCK },
	{ "kmem_cache_node.list_lock", &cache_node_type, 0, SPINLOCK },

	MEMBER(mm_struct, page_table_lock),
	MEMBER(mm_struct, arg_lock),
	MEMBER(anon_vma, rwsem),
	MEMBER(vma_lock, lock),
	NAMED("lruvec.lru_lock", mem_cgroup_per_node, lruvec.lru_lock),

	MEMBER(task_struct, pi_lock),
	MEMBER(task_struct, alloc_lock),
	MEMBER(task_struct, blocked_lock),
	QUEUE(sighand_struct, signalfd_wqh),
	QUEUE(signal_struct, wait_chldexit),
	QUEUE(signal_struct, stats_lock),
	MEMBER(signal_struct, cred_guard_mutex),
	MEMBER(signal_struct, exec_update_lock),
	MEMBER(pid, lock),
	QUEUE(pid, wait_pidfd),
	MEMBER(files_struct, file_lock),
	MEMBER(fs_struct, lock),
	QUEUE(fs_struct, seq),

	MEMBER(inode, i_rwsem),
	MEMBER(inode, i_lock),
	NAMED("address_space.i_mmap_rwsem", inode, i_data.i_mmap_rwsem),
	NAMED("address_space.i_pages", inode, i_data.i_pages.xa_lock),
	NAMED("address_space.invalidate_lock", inode, i_data.invalidate_lock),
	NAMED("address_space.i_private_lock", inode, i_data.i_private_lock),
	NAMED("address_space.private_lock", inode, i_data.private_lock),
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
	/* Only kernels before 5.10 have one queue for both. */
	QUEUE(pipe_inode_info, wait),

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

#endif /* LM_NAMING_MEMBER_LIST_H */
