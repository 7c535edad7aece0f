// SPDX-License-Identifier: GPL-2.0
/* The fixture's own locks, in each kind of memory that a lock can be in. */
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "lockfix.h"

static DEFINE_RAW_SPINLOCK(lockfix_spinlock);
static DEFINE_SPINLOCK(lockfix_spinlock_t);
static DEFINE_RWLOCK(lockfix_rwlock);
static DEFINE_MUTEX(lockfix_mutex);
static DECLARE_RWSEM(lockfix_rwsem);
static struct semaphore lockfix_semaphore = __SEMAPHORE_INITIALIZER(lockfix_semaphore, 1);
static DEFINE_RT_MUTEX(lockfix_rt_mutex);
static struct percpu_rw_semaphore lockfix_pcpu_sem;

static DEFINE_MUTEX(lockfix_a);
static DEFINE_MUTEX(lockfix_b);
static DEFINE_MUTEX(lockfix_c);

/* A name as link-time optimisation leaves it, and one that merely starts alike. */
static struct mutex lockfix_foo __asm__("lockfix_foo.llvm.123") =
	__MUTEX_INITIALIZER(lockfix_foo);
static DEFINE_MUTEX(lockfix_foobar);

static struct pair {
	struct mutex first, second;
} lockfix_pair = {
	__MUTEX_INITIALIZER(lockfix_pair.first),
	__MUTEX_INITIALIZER(lockfix_pair.second),
};

/* This has an rwsem's size and its inner spinlock, but is never used as an rwsem. */
static DECLARE_RWSEM(lockfix_lookalike);

static DEFINE_PER_CPU(raw_spinlock_t, lockfix_percpu) =
	__RAW_SPIN_LOCK_UNLOCKED(lockfix_percpu);

/* Its object has the size of an inode and a lock where one would, but is none. */
static struct kmem_cache *cache;
static struct inode *impostor;
static struct pair *in_kmalloc, *in_vmalloc;
static struct mutex *in_device;

static void *default_lock(enum kind kind)
{
	void *const locks[LOCK_KINDS] = {
		[KIND_SPINLOCK] = &lockfix_spinlock,
		[KIND_SPINLOCK_T] = &lockfix_spinlock_t,
		[KIND_RWLOCK_READ] = &lockfix_rwlock,
		[KIND_RWLOCK_WRITE] = &lockfix_rwlock,
		[KIND_MUTEX] = &lockfix_mutex,
		[KIND_RWSEM_READ] = &lockfix_rwsem,
		[KIND_RWSEM_WRITE] = &lockfix_rwsem,
		[KIND_SEMAPHORE] = &lockfix_semaphore,
		[KIND_RT_MUTEX] = &lockfix_rt_mutex,
		[KIND_PCPU_READ] = &lockfix_pcpu_sem,
		[KIND_PCPU_WRITE] = &lockfix_pcpu_sem,
	};

	return locks[kind];
}

/* With mem=1G, the guest's other memory can be mapped as a device's would be. */
static int find_in_device(struct lock *lock)
{
	static DEFINE_MUTEX(mapping);

	mutex_lock(&mapping);
	if (!in_device) {
		in_device = memremap(SZ_1G + SZ_128M, sizeof(*in_device), MEMREMAP_WB);
		if (in_device)
			mutex_init(in_device);
	}
	mutex_unlock(&mapping);
	*lock = (struct lock){ .kind = KIND_MUTEX, .mutex = in_device };
	return in_device ? 0 : -ENOMEM;
}

/* Without a @name, finds the usual lock of @kind. A named lock has its own kind. */
int target_find(const char *name, enum kind kind, struct lock *lock)
{
	const size_t second = offsetof(struct pair, second);
	struct lock rwsem = { .kind = KIND_RWSEM_WRITE, .rwsem = &lockfix_lookalike };
	const struct {
		const char *name;
		enum kind kind;
		void *address;
		size_t offset;
	} named[] = {
		{ "a", KIND_MUTEX, &lockfix_a },
		{ "b", KIND_MUTEX, &lockfix_b },
		{ "c", KIND_MUTEX, &lockfix_c },
		{ "foo", KIND_MUTEX, &lockfix_foo },
		{ "foobar", KIND_MUTEX, &lockfix_foobar },
		{ "pair", KIND_MUTEX, &lockfix_pair.second, second },
		{ "kmalloc", KIND_MUTEX, &in_kmalloc->second, second },
		{ "vmalloc", KIND_MUTEX, &in_vmalloc->second, second },
		{ "impostor", KIND_RWSEM_WRITE, &impostor->i_rwsem,
		  offsetof(struct inode, i_rwsem) },
		{ "percpu", KIND_SPINLOCK, per_cpu_ptr(&lockfix_percpu, 1 % nr_cpu_ids) },
	};
	unsigned int i;

	*lock = (struct lock){ .kind = kind, .address = default_lock(kind) };
	if (!name)
		return 0;
	if (!strcmp(name, "device"))
		return find_in_device(lock);
	if (!strcmp(name, "lookalike"))
		return inner_find(lock, &rwsem);
	for (i = 0; i < ARRAY_SIZE(named); i++) {
		if (strcmp(named[i].name, name))
			continue;
		lock->kind = named[i].kind;
		lock->address = named[i].address;
		lock->offset = named[i].offset;
		return 0;
	}
	return -ENOENT;
}

/* A cache with a constructor is never merged with another. */
static void construct_impostor(void *object)
{
	struct inode *inode = memset(object, 0, sizeof(*inode));

	init_rwsem(&inode->i_rwsem);
}

int targets_init(void)
{
	const size_t size = sizeof(struct pair);

	cache = kmem_cache_create("lockfix_cache", sizeof(*impostor), 0, 0, construct_impostor);
	impostor = cache ? kmem_cache_alloc(cache, GFP_KERNEL) : NULL;
	in_kmalloc = kzalloc(size, GFP_KERNEL);
	in_vmalloc = vzalloc(size);
	if (!impostor || !in_kmalloc || !in_vmalloc || percpu_init_rwsem(&lockfix_pcpu_sem)) {
		targets_exit();
		return -ENOMEM;
	}
	mutex_init(&in_kmalloc->second);
	mutex_init(&in_vmalloc->second);
	return 0;
}

void targets_exit(void)
{
	percpu_free_rwsem(&lockfix_pcpu_sem);
	if (in_device)
		memunmap(in_device);
	vfree(in_vmalloc);
	kfree(in_kmalloc);
	if (impostor)
		kmem_cache_free(cache, impostor);
	kmem_cache_destroy(cache);
}
