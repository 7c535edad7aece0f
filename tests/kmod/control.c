// SPDX-License-Identifier: GPL-2.0
/* /proc/lockfix: a write is an order, and a read is a report in JSON. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "lockfix.h"

#define MAX_ORDER_LENGTH 256

static const struct verb {
	const char *name;
	int (*run)(struct order *order);
} verbs[] = {
	{ "wait", order_wait },
	{ "miss", order_miss },
	{ "free", order_free },
	{ "hold", order_hold },
	{ "take", order_take },
	{ "await", order_await },
	{ "nudge", order_nudge },
	{ "proceed", order_proceed },
	{ "release", order_release },
	{ "crowd", order_crowd },
	{ "convoy", order_convoy },
	{ "sleep", order_sleep },
	{ "idle", order_idle },
	{ "mute", order_mute },
	{ "spray", order_spray },
	{ "halt", order_halt },
	{ "thaw", order_thaw },
	{ "reset", order_reset },
};

#define WORD(member) { #member, offsetof(struct order, member), false }
#define NUMBER(member) { #member, offsetof(struct order, member), true }

static const struct setting {
	const char *name;
	size_t offset;
	bool is_number;
} settings[] = {
	WORD(type), WORD(lock), WORD(then), WORD(holder), WORD(interrupt), WORD(on),
	NUMBER(count), NUMBER(us), NUMBER(spin_us), NUMBER(paths), NUMBER(locks),
	NUMBER(pid), NUMBER(fd), NUMBER(tight), NUMBER(first), NUMBER(migrate),
	NUMBER(readers), NUMBER(from), NUMBER(inner), NUMBER(nudges), NUMBER(busy),
	NUMBER(allocated),
};

/* Sleeps for about as long as another task needs to take a step. */
void nap(void)
{
	usleep_range(100, 200);
}

noinline void sleep_for(u64 ns)
{
	unsigned long us = DIV_ROUND_UP(ns, NSEC_PER_USEC);

	if (us)
		usleep_range(us, us + 50);
	barrier();	/* no tail call */
}

/* Ends a thread's work: kthread_stop() needs the thread to be there still. */
int linger(void)
{
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static int parse_setting(struct order *order, char *value)
{
	const char *name = strsep(&value, "=");
	const struct setting *s;

	for (s = settings; value && s < settings + ARRAY_SIZE(settings); s++) {
		char *member = (char *)order + s->offset;

		if (strcmp(s->name, name))
			continue;
		if (s->is_number)
			return kstrtouint(value, 10, (unsigned int *)member);
		*(const char **)member = value;
		return 0;
	}
	return -EINVAL;
}

static int find_lock(struct order *order)
{
	int kind = match_string(kind_names, LOCK_KINDS, order->type);

	if (kind < 0)
		return kind;
	if (!target_find(order->lock, kind, &order->target))
		return 0;
	return object_find(order);
}

/* An order comes in a write(), and so takes a file's locks in the wrong order. */
static int run_verb(const struct verb *verb, struct order *order)
{
	int err;

	if (order->file)
		lockdep_off();
	err = verb->run(order);
	if (order->file)
		lockdep_on();
	return err;
}

static int run_order(char *line)
{
	struct order order = {
		.type = "mutex", .holder = "lockfix-holder", .on = "", .count = 1, .paths = 1,
	};
	const char *name = strsep(&line, " ");
	const struct verb *verb;
	int err;

	while (line) {
		err = parse_setting(&order, strsep(&line, " "));
		if (err)
			return err;
	}
	if (!order.paths || order.paths > MAX_PATHS)
		return -ERANGE;
	for (verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++) {
		if (strcmp(verb->name, name))
			continue;
		err = find_lock(&order) ?: run_verb(verb, &order);
		object_put(&order);
		return err;
	}
	return -EINVAL;
}

static ssize_t control_write(struct file *file, const char __user *text, size_t size,
			     loff_t *position)
{
	char *line;
	int err;

	if (size > MAX_ORDER_LENGTH)
		return -E2BIG;
	line = memdup_user_nul(text, size);
	if (IS_ERR(line))
		return PTR_ERR(line);
	err = run_order(strim(line));
	kfree(line);
	return err ?: size;
}

static int control_show(struct seq_file *out, void *unused)
{
	seq_putc(out, '{');
	tally_show(out);
	parties_show(out);
	convoy_show(out);
	halt_show(out);
	seq_printf(out, "\"now\":%llu}\n", fixture_clock());
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open(file, control_show, NULL);
}

/* This macro came with struct proc_ops. */
#ifndef DEFINE_PROC_SHOW_ATTRIBUTE
#define proc_ops	file_operations
#define proc_open	open
#define proc_read	read
#define proc_write	write
#define proc_release	release
#endif

static const struct proc_ops control_ops = {
	.proc_open = control_open,
	.proc_read = seq_read,
	.proc_write = control_write,
	.proc_release = single_release,
};

static int __init lockfix_init(void)
{
	int err = targets_init();

	if (err)
		return err;
	miss_init();
	err = interrupts_init();
	if (err)
		goto no_interrupts;
	if (proc_create("lockfix", 0600, NULL, &control_ops))
		return 0;
	err = -ENOMEM;
	interrupts_exit();
no_interrupts:
	targets_exit();
	return err;
}

static void __exit lockfix_exit(void)
{
	/* This waits for the orders that are running. */
	remove_proc_entry("lockfix", NULL);
	spray_exit();
	interrupts_exit();
	targets_exit();
}

module_init(lockfix_init);
module_exit(lockfix_exit);
MODULE_DESCRIPTION("Lock waits with known answers, for lockmon's tests");
MODULE_LICENSE("GPL");
