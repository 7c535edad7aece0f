// SPDX-License-Identifier: GPL-2.0
/* The parts of kernel.h that are not macros. */

struct task_struct *current, init_task;
struct pid_namespace init_pid_ns;
unsigned long jiffies;
u64 clock_ns;
long allocations_left = -1;

u32 jhash(const void *bytes, u32 length, u32 seed)
{
	for (u32 i = 0; i < length; i++)
		seed = hash_long(seed + 1ULL + ((const u8 *)bytes)[i], 32);
	return seed;
}

void *kmalloc(size_t size, unsigned int flags)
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

int xarray_add(struct xarray *array, u32 *id, void *item)
{
	*id = array->search_from;
	while (xa_load(array, *id))
		++*id;
	if (*id >= array->size) {
		void **items = reallocarray(array->items, 2 * *id, sizeof(*items));

		if (!items)
			abort();
		memset(items + array->size, 0, (2 * *id - array->size) * sizeof(*items));
		array->items = items;
		array->size = 2 * *id;
	}
	array->items[*id] = item;
	array->search_from = *id + 1;
	return 0;
}

void *xarray_next(const struct xarray *array, unsigned long *id)
{
	while (*id < array->size && !array->items[*id])
		++*id;
	return xa_load(array, *id);
}

void xa_erase(struct xarray *array, u32 id)
{
	array->items[id] = NULL;
	array->search_from = min(array->search_from, id);
}
