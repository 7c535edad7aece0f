// SPDX-License-Identifier: GPL-2.0
#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/jbd2.h>
#include <linux/magic.h>
#include <linux/memcontrol.h>
#include <linux/mount.h>
#include <linux/pipe_fs_i.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <net/sock.h>

#include "compat/fields.tried.h"
#include "probe/naming/area.h"
#include "probe/naming/typecheck.h"

/*
 * Until an object's type is known, what looks like a pointer in it may be anything. So it
 * is followed only where there can be a slab object, and the value
 * found there is only compared.
 */
static inline unsigned long peek_linear(unsigned long address)
{
	return lm_may_be_object(address) && IS_ALIGNED(address,
						   sizeof(long)) ? lm_peek_word(address) : 0;
}

/* Reads a word-sized field through an untrusted pointer. Gives 0 if it cannot be read. */
#define PEEK(field) ((typeof(field))peek_linear((unsigned long)&(field)))

bool lm_is_socket_inode(struct lm_slab_object object)
{
	const struct inode *inode = (const struct inode *)object.start;

	return S_ISSOCK(inode->i_mode) && PEEK(inode->i_sb->s_magic) == SOCKFS_MAGIC;
}

bool lm_is_dentry(struct lm_slab_object object)
{
	const struct dentry *dentry = (const struct dentry *)object.start;
	const struct dentry *root = PEEK(dentry->d_sb->s_root);

	return root && PEEK(root->d_sb) == dentry->d_sb &&
	       PEEK(dentry->d_parent->d_sb) == dentry->d_sb;
}

bool lm_is_file(struct lm_slab_object object)
{
	const struct file *file = (const struct file *)object.start;

	return file->f_inode && PEEK(file->f_path.dentry->d_inode) == file->f_inode &&
	       PEEK(file->f_inode->i_data.host) == file->f_inode;
}

bool lm_is_seq_file(struct lm_slab_object object)
{
	const struct seq_file *seq = (const struct seq_file *)object.start;

	return PEEK(seq->file->private_data) == seq;
}

bool lm_is_files(struct lm_slab_object object)
{
	const struct files_struct *files = (const struct files_struct *)object.start;

	return files->fdtab.fd == files->fd_array;
}

bool lm_is_fs(struct lm_slab_object object)
{
	return object.start == (unsigned long)current->fs;
}

bool lm_is_super_block(struct lm_slab_object object)
{
	const struct super_block *sb = (const struct super_block *)object.start;

	return PEEK(sb->s_root->d_sb) == sb;
}

static inline bool is_wait_queue(const struct wait_queue_head *queue)
{
	return (long)queue->head.next < 0 && (long)queue->head.prev < 0;
}

static bool is_ring_pipe(const struct pipe_inode_info *pipe)
{
	return is_power_of_2(pipe->ring_size) && pipe->max_usage == pipe->ring_size &&
	       pipe->nr_accounted == pipe->ring_size && lm_is_linear((unsigned long)pipe->bufs) &&
	       is_wait_queue(&pipe->rd_wait) && is_wait_queue(&pipe->wr_wait);
}

/* Only kernels before 5.10 have pipes with one queue, which count their buffers. */
static bool is_counted_pipe(const struct pipe_inode_info *pipe)
{
	return is_power_of_2(pipe->buffers) && pipe->nrbufs <= pipe->buffers &&
	       pipe->curbuf < pipe->buffers && lm_is_linear((unsigned long)pipe->bufs) &&
	       is_wait_queue(&pipe->wait);
}

bool lm_is_pipe(struct lm_slab_object object)
{
	const struct pipe_inode_info *pipe = (const struct pipe_inode_info *)object.start;

	return is_ring_pipe(pipe) || is_counted_pipe(pipe);
}

bool lm_is_mm(struct lm_slab_object object)
{
	const struct mm_struct *mm = (const struct mm_struct *)object.start;
	const struct task_struct *owner = lm_mm_owner(mm);

	return PEEK(owner->mm) == mm || mm == current->mm;
}

bool lm_is_memcg_node(struct lm_slab_object object)
{
	const struct mem_cgroup_per_node *node = (const struct mem_cgroup_per_node *)object.start;
	const struct pglist_data *pgdat = node->lruvec.pgdat;
	const struct lm_area *area = lm_area_of((unsigned long)pgdat);

	return area && area->place == LOCKMON_PLACE_NODE && area->start == (unsigned long)pgdat &&
	       PEEK(node->memcg->nodeinfo[area->id]) == node;
}

static bool has_own_cpu_mask(const struct task_struct *task)
{
	return task->cpus_ptr == &task->cpus_mask;
}

bool lm_is_task(struct lm_slab_object object)
{
	const struct task_struct *task = (const struct task_struct *)object.start;

	return has_own_cpu_mask(task) || (task->signal && PEEK(task->group_leader->signal) == task->signal);
}

bool lm_is_signal(struct lm_slab_object object)
{
	const struct signal_struct *signal = (const struct signal_struct *)object.start;

	return PEEK(signal->curr_target->signal) == signal;
}

bool lm_is_sock(struct lm_slab_object object)
{
	const struct sock *sk = (const struct sock *)object.start;
	const struct proto *proto = sk->sk_prot_creator;
	const struct kmem_cache *cache;

	/* A protocol is static data. */
	return proto == sk->sk_prot && sk->sk_family < AF_MAX && lm_is_near_kernel((unsigned long)proto) &&
	       lm_copy_guess(&cache, (unsigned long)&proto->slab, sizeof(cache)) &&
	       cache == object.cache;
}

bool lm_is_unix_sock(struct lm_slab_object object)
{
	return ((const struct sock *)object.start)->sk_family == AF_UNIX && lm_is_sock(object);
}

bool lm_is_tcp_sock(struct lm_slab_object object)
{
	const struct sock *sk = (const struct sock *)object.start;

	return (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) &&
	       sk->sk_type == SOCK_STREAM && sk->sk_protocol == IPPROTO_TCP && lm_is_sock(object);
}

bool lm_is_journal(struct lm_slab_object object)
{
	const journal_t *journal = (const journal_t *)object.start;

	/* A journal's superblock lies in its buffer. */
	return journal->j_superblock &&
	       PEEK(journal->j_sb_buffer->b_data) == (const char *)journal->j_superblock;
}
