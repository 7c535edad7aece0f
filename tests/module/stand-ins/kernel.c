// SPDX-License-Identifier: GPL-2.0
/* The parts of kernel.h that are not macros. */

struct task_struct *current, init_task;
struct pid_namespace init_pid_ns;
unsigned long jiffies;
u64 clock_ns, scheduler_clock_ns;
unsigned int clock_readings;
long allocations_left = -1;

u32 jhash(const void *bytes, u32 length, u32 seed)
{
	for (u32 i = 0; i < length; i++)
		seed = hash_long(seed + 1ULL + ((const u8 *)bytes)[i], 32);
	return seed;
}

void *kmalloc(size_t size, gfp_t flags)
{
	void *memory;

	if (!allocations_left)
		return NULL;
	if (allocations_left > 0)
		allocations_left--;
	memory = malloc(size);
	if (!memory)
		abort();
	return memset(memory, flags & __GFP_ZERO ? 0 : 0xa5, size);
}

/* Linux 6.19 and 7.0 warn about this flag, which is a panic on some hosts. */
void *kernel_vmalloc(size_t size, gfp_t flags)
{
	if (flags & __GFP_RETRY_MAYFAIL)
		abort();
	return kmalloc(size, flags);
}

void hlist_add_head(struct hlist_node *node, struct hlist_head *head)
{
	*node = (struct hlist_node){ .next = head->first, .link = &head->first };
	*node->link = node;
	if (node->next)
		node->next->link = &node->next;
}

void hlist_del(struct hlist_node *node)
{
	*node->link = node->next;
	if (node->next)
		node->next->link = node->link;
	*node = (struct hlist_node){};
}

int idr_add(struct idr *idr, void *item)
{
	int id = idr->search_from;

	while (idr_find(idr, id))
		id++;
	if (id >= idr->size) {
		void **items = reallocarray(idr->items, 2 * id, sizeof(*items));

		if (!items)
			abort();
		memset(items + idr->size, 0, (2 * id - idr->size) * sizeof(*items));
		idr->items = items;
		idr->size = 2 * id;
	}
	idr->items[id] = item;
	idr->search_from = id + 1;
	return id;
}

void *idr_next(const struct idr *idr, int *id)
{
	while (*id < idr->size && !idr->items[*id])
		++*id;
	return idr_find(idr, *id);
}

void idr_remove(struct idr *idr, int id)
{
	idr->items[id] = NULL;
	idr->search_from = min(idr->search_from, id);
}
