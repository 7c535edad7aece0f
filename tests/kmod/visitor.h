/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A module that waits VISITS times as it loads, from its init text, and once as
 * it unloads. Two are built from this, so that one can take the other's place
 * in memory with other names and other frame sizes.
 *
 * The includer defines NAMED(), VISITS and FRAME_BYTES.
 */
#include <linux/module.h>
#include <linux/semaphore.h>

static struct semaphore NAMED(lock) = __SEMAPHORE_INITIALIZER(NAMED(lock), 0);

static noinline int NAMED(waits)(void)
{
	char padding[FRAME_BYTES];
	int err = down_timeout(&NAMED(lock), 0);

	barrier_data(padding);
	return err;
}

static int __init visitor_arrives(void)
{
	char padding[FRAME_BYTES];
	int i;

	for (i = 0; i < VISITS; i++) {
		if (NAMED(waits)() != -ETIME)
			return -EIO;
	}
	barrier_data(padding);
	return 0;
}

static void __exit visitor_leaves(void)
{
	WARN_ON(NAMED(waits)() != -ETIME);
}

module_init(visitor_arrives);
module_exit(visitor_leaves);
MODULE_DESCRIPTION("Waits as it comes and goes, for lockmon's tests");
MODULE_LICENSE("GPL");
