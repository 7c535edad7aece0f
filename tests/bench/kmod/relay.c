// SPDX-License-Identifier: GPL-2.0
/*
 * Lets two tasks take turns. A write to /dev/relay sleeps until it is the writer's turn,
 * and then hands the turn to the other task. One task writes 1 byte, and the other 2. The
 * sleep is uninterruptible if the first byte is 'D'. 'M' locks a mutex instead, and 'U' unlocks it.
 */
#include <linux/completion.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>

static struct completion turns[2];
static DEFINE_MUTEX(relay_mutex);

static ssize_t relay_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	char state;

	if (get_user(state, text))
		return -EFAULT;
	if (state == 'M') {
		mutex_lock(&relay_mutex);
		return size;
	}
	if (state == 'U') {
		mutex_unlock(&relay_mutex);
		return size;
	}
	if (state == 'D')
		wait_for_completion(&turns[!(size % 2)]);
	else if (wait_for_completion_interruptible(&turns[!(size % 2)]))
		return -EINTR;
	complete(&turns[size % 2]);
	return size;
}

static const struct file_operations relay_ops = {
	.owner = THIS_MODULE,
	.write = relay_write,
};

static struct miscdevice relay = { MISC_DYNAMIC_MINOR, "relay", &relay_ops };

static int __init relay_init(void)
{
	init_completion(&turns[0]);
	init_completion(&turns[1]);
	complete(&turns[0]);
	return misc_register(&relay);
}

static void __exit relay_exit(void)
{
	misc_deregister(&relay);
}

module_init(relay_init);
module_exit(relay_exit);
MODULE_DESCRIPTION("Makes two tasks sleep and wake in turn");
MODULE_LICENSE("GPL");
