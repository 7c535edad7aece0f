// SPDX-License-Identifier: GPL-2.0
/*
 * Lets two tasks take turns. A write to /proc/relay sleeps until it is the writer's turn,
 * and then hands the turn to the other task. One task writes 1 byte, and the other 2. The
 * sleep is uninterruptible if the first byte is 'D'.
 */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

static struct completion turns[2];

static ssize_t relay_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	char state;

	if (get_user(state, text))
		return -EFAULT;
	if (state == 'D')
		wait_for_completion(&turns[!(size % 2)]);
	else if (wait_for_completion_interruptible(&turns[!(size % 2)]))
		return -EINTR;
	complete(&turns[size % 2]);
	return size;
}

static const struct proc_ops relay_ops = {
	.proc_write = relay_write,
};

static int __init relay_init(void)
{
	init_completion(&turns[0]);
	init_completion(&turns[1]);
	complete(&turns[0]);
	return proc_create("relay", 0200, NULL, &relay_ops) ? 0 : -ENOMEM;
}

static void __exit relay_exit(void)
{
	remove_proc_entry("relay", NULL);
}

module_init(relay_init);
module_exit(relay_exit);
MODULE_DESCRIPTION("Makes two tasks sleep and wake in turn");
MODULE_LICENSE("GPL");
