// SPDX-License-Identifier: GPL-2.0
/*
 * Locks in real kernel objects: those of the task "pid" (by default the writer)
 * and of the writer's descriptor "fd". The test keeps that task alive. A static
 * lock of the kernel's is given by its address, and must be of the order's type.
 */
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/net.h>
#include <linux/pipe_fs_i.h>
#include <linux/poll.h>
#include <linux/rmap.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/string.h>
#include <net/af_unix.h>
#include <net/sock.h>

#include "compat.h"
#include "lockfix.h"

#define KIND_OF(lock) _Generic((lock),					\
	raw_spinlock_t * : KIND_SPINLOCK,				\
	spinlock_t * : KIND_SPINLOCK_T,					\
	struct mutex * : KIND_MUTEX,					\
	struct rw_semaphore * : KIND_RWSEM_WRITE)

/* Makes @object's @member the order's target, if that is what the order names. */
#define OFFER(order, object, member)					\
	offer(order, #member, KIND_OF(&(object)->member), object,	\
	      offsetof(typeof(*(object)), member))

static bool offer(struct order *order, const char *name, enum kind kind, void *object,
		  size_t offset)
{
	if (!object || strcmp(order->lock, name))
		return false;
	order->target = (struct lock){
		.kind = kind,
		.irqs_off = kind_spins(kind),
		.address = (char *)object + offset,
		.offset = offset,
	};
	return true;
}

static bool find_in_memory(struct order *order, struct mm_struct *mm)
{
	struct zone *zone = page_zone(virt_to_page(mm));
	struct anon_vma *anon_vma;
	spinlock_t *ptl;	/* of the page table for the stack */
	pud_t *pud;

	down_read(MMAP_LOCK(mm));
	anon_vma = find_vma(mm, mm->start_stack)->anon_vma->root;
	pud = pud_offset(p4d_offset(pgd_offset(mm, mm->start_stack), mm->start_stack), mm->start_stack);
	ptl = pte_lockptr(mm, pmd_offset(pud, mm->start_stack));
	up_read(MMAP_LOCK(mm));

	return offer(order, "mmap_lock", KIND_RWSEM_WRITE, mm, (u8 *)MMAP_LOCK(mm) - (u8 *)mm) ||
	       OFFER(order, mm, page_table_lock) || OFFER(order, anon_vma, rwsem) ||
	       offer(order, "ptl", KIND_SPINLOCK_T, ptl, 0) ||
	       offer(order, "zone", KIND_SPINLOCK_T, zone, offsetof(struct zone, lock));
}

static bool find_in_task(struct order *order, struct task_struct *task)
{
	struct sighand_struct *sighand = rcu_access_pointer(task->sighand);

	return OFFER(order, sighand, siglock) || OFFER(order, task->files, file_lock) ||
	       OFFER(order, task, alloc_lock) || OFFER(order, task->signal, wait_chldexit.lock);
}

static bool find_in_socket(struct order *order, struct socket *socket)
{
	struct sock *sk = socket->sk;
	struct unix_sock *local = sk->sk_family == AF_UNIX ? unix_sk(sk) : NULL;

	return offer(order, "unix", KIND_SPINLOCK_T, local, offsetof(struct unix_sock, lock)) ||
	       OFFER(order, local, iolock) ||
	       OFFER(order, sk, sk_lock.slock) || OFFER(order, sk, sk_receive_queue.lock);
}

struct poller {
	poll_table table;
	struct wait_queue_head *first;
};

static void note_queue(struct file *file, struct wait_queue_head *queue, poll_table *table)
{
	struct poller *poller = container_of(table, struct poller, table);

	poller->first = poller->first ?: queue;
}

/* Kernels differ in where a pipe and a socket keep the queue on which poll() would sleep. */
static struct wait_queue_head *polled_queue(struct file *file)
{
	struct poller poller = {};

	init_poll_funcptr(&poller.table, note_queue);
	vfs_poll(file, &poller.table);
	return poller.first;
}

static bool find_in_file(struct order *order, struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;
	struct inode *inode = file_inode(file);
	struct pipe_inode_info *pipe = S_ISFIFO(inode->i_mode) ? inode->i_pipe : NULL;

	if (S_ISSOCK(inode->i_mode) && find_in_socket(order, SOCKET_I(inode)))
		return true;
	return OFFER(order, pipe, mutex) ||
	       offer(order, "polled", KIND_SPINLOCK_T, polled_queue(file), 0) ||
	       OFFER(order, file, f_pos_lock) || OFFER(order, file, f_lock) ||
	       OFFER(order, dentry, d_lock) || OFFER(order, inode, i_rwsem) ||
	       OFFER(order, inode, i_lock) || OFFER(order, file->f_mapping, i_mmap_rwsem) ||
	       OFFER(order, inode->i_sb, s_inode_list_lock);
}

int object_find(struct order *order)
{
	unsigned long address;
	struct pid *pid;

	if (strstarts(order->lock, "0x") && !kstrtoul(order->lock, 16, &address))
		return offer(order, order->lock, order->target.kind, (void *)address, 0) ?
		       0 : -EINVAL;

	pid = order->pid ? find_get_pid(order->pid) : get_pid(task_pid(current));
	order->task = get_pid_task(pid, PIDTYPE_PID);
	put_pid(pid);
	order->mm = order->task ? get_task_mm(order->task) : NULL;
	if (!order->mm)
		return -ESRCH;
	order->file = fget(order->fd);
	if (find_in_task(order, order->task) || find_in_memory(order, order->mm) ||
	    (order->file && find_in_file(order, order->file)))
		return 0;
	return -ENOENT;
}

void object_put(struct order *order)
{
	if (order->file)
		fput(order->file);
	if (order->mm)
		mmput(order->mm);
	if (order->task)
		put_task_struct(order->task);
}
