// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the instructions that a profiler's probes run, in a guest whose clock
 * ticks once for each instruction (QEMU's -icount shift=0).
 *
 * Writing 1 to /proc/meter puts one probe before and one after whatever is on
 * a tracepoint: on the two contention events, and on every other that is in
 * use, so a profiler cannot hide work elsewhere. Writing 0 takes them off.
 * Reading gives lines of "NAME EVENTS INSTRUCTIONS".
 *
 * The probes ignore the events' arguments, which a kernel with CFI forbids.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/timex.h>
#include <linux/tracepoint.h>

#define MAX_SITES 16

/*
 * Virtual CPUs take turns on one clock, so a span this long on a guest with
 * several has another CPU's turn in it.
 */
#define LONGEST_SPAN 50000

struct site {
	struct tracepoint *tracepoint;
	atomic64_t events;
	atomic64_t instructions;
};

struct span {
	unsigned int depth;
	unsigned long irq_flags;
	cycles_t start;
};

/* CPU time spent outside the probes, which is instructions too. */
struct background {
	u64 workers;
	u64 readers;
};

static DEFINE_PER_CPU(struct span, spans);
static struct site sites[MAX_SITES];
static unsigned int nr_sites, nr_in_use;
static atomic64_t discarded;
static struct background at_start, at_stop;
static bool attached, measuring;

/* Interrupts stay off from here to after(), so that only probes are counted. */
static void before(void *data)
{
	unsigned long flags;
	struct span *span;

	raw_local_irq_save(flags);
	span = raw_cpu_ptr(&spans);
	if (span->depth++)
		return;
	span->irq_flags = flags;
	span->start = get_cycles();
}

static void after(void *data)
{
	cycles_t now = get_cycles();
	struct span *span = raw_cpu_ptr(&spans);
	struct site *site = data;

	/* This probe is attached first and detached last. */
	if (!span->depth || --span->depth)
		return;
	if (num_online_cpus() > 1 && now - span->start > LONGEST_SPAN) {
		atomic64_inc(&discarded);
	} else if (READ_ONCE(measuring)) {
		atomic64_inc(&site->events);
		atomic64_add(now - span->start, &site->instructions);
	}
	raw_local_irq_restore(span->irq_flags);
}

static void read_background(struct background *sum)
{
	struct task_struct *process, *thread;

	*sum = (struct background){};
	rcu_read_lock();
	for_each_process_thread(process, thread) {
		if (thread->flags & PF_WQ_WORKER)
			sum->workers += thread->se.sum_exec_runtime;
		else if (!strcmp(process->comm, "lockmon") || !strcmp(process->comm, "perf"))
			sum->readers += thread->se.sum_exec_runtime;
	}
	rcu_read_unlock();
}

static void choose_site(struct tracepoint *tracepoint, void *unused)
{
	bool in_use = rcu_access_pointer(tracepoint->funcs);

	nr_in_use += in_use;
	if (!in_use && !str_has_prefix(tracepoint->name, "contention_"))
		return;
	if (!WARN_ON(nr_sites == MAX_SITES))
		sites[nr_sites++] = (struct site){ .tracepoint = tracepoint };
}

static void start(void)
{
	struct site *site;

	nr_sites = 0;
	nr_in_use = 0;
	for_each_kernel_tracepoint(choose_site, NULL);
	for (site = sites; site < sites + nr_sites; site++) {
		WARN_ON(tracepoint_probe_register_prio(site->tracepoint, after, site, INT_MIN) ||
			tracepoint_probe_register_prio(site->tracepoint, before, site, INT_MAX));
	}
	attached = true;
	atomic64_set(&discarded, 0);
	read_background(&at_start);
	WRITE_ONCE(measuring, true);
}

static void stop(void)
{
	struct site *site;

	if (!attached)
		return;
	WRITE_ONCE(measuring, false);
	read_background(&at_stop);
	for (site = sites; site < sites + nr_sites; site++)
		tracepoint_probe_unregister(site->tracepoint, before, site);
	tracepoint_synchronize_unregister();
	for (site = sites; site < sites + nr_sites; site++)
		tracepoint_probe_unregister(site->tracepoint, after, site);
	tracepoint_synchronize_unregister();
	attached = false;
}

static int meter_show(struct seq_file *out, void *unused)
{
	struct site *site;

	for (site = sites; site < sites + nr_sites; site++)
		seq_printf(out, "%s %lld %lld\n", site->tracepoint->name,
			   atomic64_read(&site->events), atomic64_read(&site->instructions));
	seq_printf(out, "=workers 0 %llu\n", at_stop.workers - at_start.workers);
	seq_printf(out, "=readers 0 %llu\n", at_stop.readers - at_start.readers);
	seq_printf(out, "=in_use %u 0\n", nr_in_use);
	seq_printf(out, "=discarded %lld 0\n", atomic64_read(&discarded));
	return 0;
}

static int meter_open(struct inode *inode, struct file *file)
{
	return single_open(file, meter_show, NULL);
}

/* One benchmark script is the only writer. */
static ssize_t meter_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	bool on;
	int err = kstrtobool_from_user(text, size, &on);

	if (err)
		return err;
	stop();
	if (on)
		start();
	return size;
}

static const struct proc_ops meter_ops = {
	.proc_open = meter_open,
	.proc_read = seq_read,
	.proc_write = meter_write,
	.proc_release = single_release,
};

static int __init meter_init(void)
{
	return proc_create("meter", 0600, NULL, &meter_ops) ? 0 : -ENOMEM;
}

static void __exit meter_exit(void)
{
	remove_proc_entry("meter", NULL);
	stop();
}

module_init(meter_init);
module_exit(meter_exit);
MODULE_DESCRIPTION("Counts the instructions of tracepoint probes");
MODULE_LICENSE("GPL");
