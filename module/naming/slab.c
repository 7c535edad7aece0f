// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>

#include "naming/slab.h"
#include "util/memory.h"

#define TEST_NAME	"lockmon_layout"
#define TEST_SIZE	344
#define TEST_OBJECTS	8
/* The fields that are needed all come this early in struct kmem_cache. */
#define SEARCH_BYTES	160

/* A constructor stops the cache being merged, and its address is easy to find in the cache. */
static void construct(void *object)
{
}

/* Returns the offset of the first word equal to @value in @size bytes at @start, or -1. */
static int offset_of_word(const void *start, size_t size, unsigned long value)
{
	size_t offset;

	for (offset = 0; offset < size; offset += sizeof(value))
		if (lm_peek_word((unsigned long)start + offset) == value)
			return offset;
	return -1;
}

static bool measure(const struct kmem_cache *cache, const u8 *object)
{
	int ctor = offset_of_word(cache, SEARCH_BYTES, (unsigned long)construct);
	int in_page = offset_of_word(virt_to_head_page(object), sizeof(struct page),
				     (unsigned long)cache);
	char name[LM_CACHE_NAME_LEN];
	int offset, users;

	if (ctor < (int)sizeof(long) || in_page < 0)
		return false;
	lm_slab_layout.cache_in_page = in_page;
	/* The count of users is just before the constructor, though padding may come between. */
	lm_slab_layout.users = ctor - (lm_cache_field(cache,
						      ctor - sizeof(int)) ? 1 : 2) * sizeof(int);
	lm_slab_layout.left_pad = ctor + sizeof(long) + 2 * sizeof(int);
	lm_slab_layout.name = ALIGN(lm_slab_layout.left_pad + sizeof(int), sizeof(long));
	if (!lm_cache_describe(cache, name, &users) || strcmp(name, TEST_NAME) || abs(users) != 1)
		return false;

	/* The slot's size is the field just before the object's size. The two may be equal. */
	for (offset = sizeof(int); offset < ctor; offset += sizeof(int)) {
		lm_slab_layout.size = offset - sizeof(int);
		if (lm_cache_field(cache, offset) == TEST_SIZE &&
		    lm_cache_field(cache, lm_slab_layout.size) >= TEST_SIZE)
			return true;
	}
	return false;
}

static bool is_found(const struct kmem_cache *cache, const u8 *object)
{
	struct lm_slab_object found;

	return lm_slab_object_find(&found, (unsigned long)object + TEST_SIZE - 1) &&
	       found.cache == cache && found.start == (unsigned long)object;
}

void lm_slab_init(void)
{
	u8 *objects[TEST_OBJECTS];
	unsigned int i, checked = 0;
	struct kmem_cache *cache;
	bool good = true;

	if (!IS_ENABLED(CONFIG_SLUB))
		return;
	cache = kmem_cache_create(TEST_NAME, TEST_SIZE, 0, 0, construct);
	if (!cache)
		return;
	for (i = 0; i < TEST_OBJECTS; i++) {
		objects[i] = kmem_cache_alloc(cache, LM_GFP);
		if (!good || !objects[i] || is_kfence_address(objects[i]))
			continue;
		if (!checked++)
			lm_slab_layout.known = measure(cache, objects[i]);
		good = is_found(cache, objects[i]);
	}
	lm_slab_layout.known = good && checked > 1;
	for (i = 0; i < TEST_OBJECTS; i++)
		if (objects[i])
			kmem_cache_free(cache, objects[i]);
	kmem_cache_destroy(cache);
}

/* What was a destroyed cache may now point anywhere. Some kernels cannot tell their own data. */
static bool may_be_name(const char *text)
{
	return LM_CAN_SEARCH_STACKS ? lm_is_safe_to_read((unsigned long)text) :
	       lm_is_linear((unsigned long)text) || lm_is_near_kernel((unsigned long)text);
}

bool lm_cache_describe(const struct kmem_cache *cache, char name[LM_CACHE_NAME_LEN], int *users)
{
	const u8 *fields = (const u8 *)cache;
	unsigned int i, readable;
	const char *text;

	/* A cache has no users once it is destroyed. */
	if (copy_from_kernel_nofault(users, fields + lm_slab_layout.users, sizeof(*users)) ||
	    !*users || copy_from_kernel_nofault(&text, fields + lm_slab_layout.name, sizeof(text)))
		return false;
	/* The name may end just before a page that is not there. */
	readable = min_t(size_t, LM_CACHE_NAME_LEN, PAGE_SIZE - offset_in_page(text));
	if (!may_be_name(text) || copy_from_kernel_nofault(name, text, readable))
		return false;
	for (i = 0; i < LM_CACHE_NAME_LEN; i++) {
		if (i == readable && (!may_be_name(text + i) ||
				      copy_from_kernel_nofault(name + i, text + i, LM_CACHE_NAME_LEN - i)))
			return false;
		if (!isascii(name[i]) || !isprint(name[i]))
			return i && !name[i];
	}
	name[LM_CACHE_NAME_LEN - 1] = '\0';
	return true;
}
