/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel primitives that the code under test needs, for a program with one
 * thread. Atomics and barriers are plain accesses, so these tests say nothing
 * about memory ordering. The guest scenarios cover concurrency.
 */
#ifndef LOCKMON_TESTS_KERNEL_H
#define LOCKMON_TESTS_KERNEL_H

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONFIG_X86_64		1
#define CONFIG_KALLSYMS_ALL	1
#define CONFIG_CGROUPS		1

/* An option that is not defined stays as its name, so its text tells. */
#define IS_ONE(text)		(#text[0] == '1')
#define __is_defined(option)	IS_ONE(option)
#define IS_ENABLED(CONFIG_OPTION) IS_ONE(CONFIG_OPTION)

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define U8_MAX		UINT8_MAX
#define U32_MAX		UINT32_MAX
#define BITS_PER_LONG	64
#define SZ_32K		(32 << 10)
#define SZ_64K		(64 << 10)
#define SZ_256K		(256 << 10)
#define SZ_512K		(512 << 10)
#define SZ_1M		(1 << 20)
#define KSYM_SYMBOL_LEN	128
#define MODULE_NAME_LEN	56
#define USEC_PER_MSEC	1000L
#define NSEC_PER_USEC	1000L
#define NSEC_PER_MSEC	1000000L
#define NSEC_PER_SEC	1000000000L

/* Arithmetic */

#define __aligned(n)		__attribute__((aligned(n)))
#define ____cacheline_aligned
#define noinline
#define likely(x)		(x)
#define unlikely(x)		(x)
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK(high, low)	((2ULL << (high)) - (1ULL << (low)))
#define DIV_ROUND_UP(n, unit)	(((n) + (unit) - 1) / (unit))
#define ALIGN(n, unit)		(DIV_ROUND_UP(n, unit) * (unit))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) < (b) ? (b) : (a))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define clamp_t(type, n, low, high) clamp((type)(n), (type)(low), (type)(high))
#define swap(a, b)		do { typeof(a) old = (a); (a) = (b); (b) = old; } while (0)
#define div64_u64(a, b)		((u64)(a) / (u64)(b))
#define div_u64			div64_u64
#define clamp(n, low, high)	min(max(n, low), high)
#define rol64(word, n)		((u64)(word) << (n) | (u64)(word) >> (64 - (n)))
#define __ffs(word)		__builtin_ctzl(word)
#define roundup_pow_of_two(n)	BIT(64 - __builtin_clzl((n) - 1))
#define str_has_prefix(s, start) (!strncmp(s, start, strlen(start)))

#define offsetofend(type, field)	(offsetof(type, field) + sizeof(((type *)0)->field))
#define struct_size(p, array, n)	(sizeof(*(p)) + (n) * sizeof(*(p)->array))

/* 2^64 divided by the golden ratio. */
#define GOLDEN_RATIO_64		0x9e3779b97f4a7c15ULL
#define hash_long(n, bits)	((u32)((u64)(n) * GOLDEN_RATIO_64 >> (64 - (bits))))
#define hash_ptr(p, bits)	hash_long((unsigned long)(p), bits)

u32 jhash(const void *bytes, u32 length, u32 seed);

/* Shared memory */

#define READ_ONCE(x)			(x)
#define READ_ONCE_NOCHECK(x)		(x)
#define WRITE_ONCE(x, value)		((x) = (value))
#define smp_load_acquire(p)		(*(p))			/* no ordering */
#define smp_store_release(p, value)	(*(p) = (value))	/* no ordering */
#define smp_rmb()			((void)0)		/* no ordering */
#define smp_wmb()			((void)0)		/* no ordering */
#define xchg(p, value)			__atomic_exchange_n(p, value, __ATOMIC_RELAXED)
#define cmpxchg(p, old, value)		__sync_val_compare_and_swap(p, old, value)

typedef struct { u32 value; } atomic_t;

#define atomic_read(a)			((a)->value)
#define atomic_or(bits, a)		((a)->value |= (bits))
#define atomic_andnot(bits, a)		((a)->value &= ~(bits))
#define atomic_inc_return(a)		(++(a)->value)

#define smp_mb__before_atomic()		((void)0)		/* no ordering */
#define test_bit(n, words)		((words)[(n) / 64] >> (n) % 64 & 1)
#define set_bit(n, words)		((words)[(n) / 64] |= BIT((n) % 64))
#define __set_bit			set_bit
#define test_and_clear_bit(n, word)	(__atomic_fetch_and(word, ~BIT(n), __ATOMIC_RELAXED) & BIT(n))

/* Allocation. Memory that was not asked to be zeroed is filled with rubbish. */

#define gfp_t			unsigned int
#define GFP_KERNEL		0
#define __GFP_NOWARN		0
#define __GFP_NORETRY		0
#define __GFP_RETRY_MAYFAIL	2
#define __GFP_ZERO		1

/* How many more allocations succeed. Negative means all of them. */
extern long allocations_left;

void *kmalloc(size_t size, gfp_t flags);

void *kernel_vmalloc(size_t size, gfp_t flags);
#define __vmalloc			kernel_vmalloc
#define kzalloc(size, flags)		kmalloc(size, (flags) | __GFP_ZERO)
#define kvzalloc_node(size, flags, ...)	kzalloc(size, flags)
#define kfree				free
#define kvfree				free
#define vfree				free
#define is_vmalloc_addr(address)	((void)(address), false)

/* Lists, hash tables and arrays of pointers */

struct hlist_node {
	struct hlist_node *next;
	struct hlist_node **link;	/* the pointer that points here */
};

struct hlist_head {
	struct hlist_node *first;
};

void hlist_add_head(struct hlist_node *node, struct hlist_head *head);
void hlist_del(struct hlist_node *node);

static inline void *outer_or_null(void *inner, size_t offset)
{
	return inner ? (char *)inner - offset : NULL;
}

#define INIT_HLIST_HEAD(head)		((head)->first = NULL)
#define hlist_entry_safe(p, type, field) ((type *)outer_or_null(p, offsetof(type, field)))
#define hlist_for_each_entry(item, head, field)					\
	for (struct hlist_node *at = (head)->first;				\
	     ((item) = hlist_entry_safe(at, typeof(*(item)), field)); at = at->next)

#define DECLARE_HASHTABLE(name, bits)	struct hlist_head name[BIT(bits)]
#define hash_chain(table, key)		(&(table)[hash_long(key, 32) % ARRAY_SIZE(table)])
#define hash_init(table)		memset(table, 0, sizeof(table))
#define hash_add(table, node, key)	hlist_add_head(node, hash_chain(table, key))
#define hash_del			hlist_del
#define hash_for_each_possible(table, item, field, key) \
	hlist_for_each_entry(item, hash_chain(table, key), field)

/* Hands out the lowest free number from 1, so a stale number soon means another item. */
struct idr {
	void **items;
	int size;
	int search_from;
};

int idr_add(struct idr *idr, void *item);
/* The first item from *@id on, whose number it leaves in *@id; or NULL. */
void *idr_next(const struct idr *idr, int *id);
void idr_remove(struct idr *idr, int id);

#define idr_init(ids)			(*(ids) = (struct idr){ .search_from = 1 })
#define idr_alloc(idr, item, ...)	idr_add(idr, item)
#define idr_find(idr, id)		((int)(id) < (idr)->size ? (idr)->items[id] : NULL)
#define idr_destroy(idr)		free((idr)->items)
#define idr_for_each_entry(idr, item, id) \
	for ((id) = 0; ((item) = idr_next(idr, &(id))); (id)++)

/* The machine: one CPU, in task context. Tests set the task and the clocks. */

struct task_struct {
	int pid;
	char comm[16];
};

struct pid_namespace {
	int unused;
};

struct pt_regs {
	unsigned long sp, bp;
};

struct kmem_cache;

extern struct task_struct *current, init_task;
extern struct pid_namespace init_pid_ns;
extern unsigned long jiffies;
extern u64 clock_ns, scheduler_clock_ns;
extern unsigned int clock_readings;

#define HZ				100
#define time_before(a, b)		((long)((a) - (b)) < 0)
#define ktime_get_mono_fast_ns()	(clock_readings++, clock_ns)
#define local_clock()			scheduler_clock_ns
#define cpu_relax()			(clock_ns++)
#define cond_resched()			((void)0)
#define in_task()			true
#define in_serving_softirq()	false
#define in_nmi()			false
#define hardirq_count()			0
#define pid_nr_ns(pid, ns)		0

#define DECLARE_PER_CPU(type, name)	extern type name
#define DEFINE_PER_CPU(type, name)	type name
#define raw_cpu_ptr(p)			(p)
#define raw_cpu_read			READ_ONCE
#define raw_cpu_write			WRITE_ONCE

#endif /* LOCKMON_TESTS_KERNEL_H */
