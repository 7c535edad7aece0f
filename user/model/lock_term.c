// SPDX-License-Identifier: GPL-2.0
#include "model/lock_term.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/stack.h"
#include "util/error.h"

size_t lock_outer_length(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return suffix && !strcmp(suffix, INNER_LOCK_SUFFIX) ? (size_t)(suffix - name) : strlen(name);
}

static bool is_inner(const char *name)
{
	return name[lock_outer_length(name)];
}

bool lock_term_address(const char *term, uint64_t *address)
{
	const char *digits = strncasecmp(term, "0x", 2) ? term : term + 2;
	size_t length = strspn(digits, "0123456789abcdefABCDEF");

	if (!length || length > 16 || digits[length])
		return false;
	*address = strtoull(digits, NULL, 16);
	return true;
}

static bool is_member_of(const char *lock, const char *structure)
{
	size_t length = strcspn(lock, ".");

	return !strncmp(lock, structure, length) && !structure[length];
}

/*
 * Returns the cache that @lock's structure always comes from, or NULL if that varies. This
 * is a fallback for rows that have no cache name: merged rows, locks that the module
 * recognises by address, and every row of a snapshot from release 0.1.0.
 */
static const char *home_cache(const char *lock)
{
	static const char *const homes[][2] = {
		{ "anon_vma", "anon_vma" }, { "dentry", "dentry" }, { "file", "filp" },
		{ "files_struct", "files_cache" }, { "fs_struct", "fs_cache" },
		{ "journal_head", "jbd2_journal_head" }, { "kmem_cache_node", "kmem_cache_node" },
		{ "mm_struct", "mm_struct" }, { "mmap_lock", "mm_struct" }, { "page", "page->ptl" },
		{ "pid", "pid" }, { "seq_file", "seq_file" },
		{ "shmem_inode_info", "shmem_inode_cache" }, { "sighand_struct", "sighand_cache" },
		{ "siglock", "sighand_cache" }, { "signal_struct", "signal_cache" },
		{ "socket", "sock_inode_cache" }, { "task_struct", "task_struct" },
		{ "vma_lock", "vma_lock" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(homes); i++) {
		if (is_member_of(lock, homes[i][0]))
			return homes[i][1];
	}
	return NULL;
}

static bool is_whole_cache(const char *term)
{
	return *term == '&' && !strchr(term, '+');
}

/* Inodes have a cache for each filesystem, and sockets have one for each protocol. */
static bool is_inode_cache(const char *term)
{
	return strstr(term, "inode");
}

static bool is_socket_cache(const char *term)
{
	return isupper((unsigned char)term[1]);
}

int lock_terms_check_names(const struct string_list *terms)
{
	for (size_t i = 0; i < terms->count; i++) {
		const char *term = terms->items[i];

		if (is_whole_cache(term) && (is_inode_cache(term) || is_socket_cache(term)))
			return fail("'%s' holds locks such as inode.i_rwsem or sock.sk_lock, and this snapshot does not say which cache each was in; give -L those names, or record a new snapshot",
				    term);
	}
	return 0;
}

bool lock_term_may_match(const char *term, const char *lock)
{
	if (!is_whole_cache(term) || *lock == '&' || !strchr(lock, '.') || home_cache(lock))
		return false;
	if (is_member_of(lock, "inode") || is_member_of(lock, "address_space"))
		return is_inode_cache(term);
	if (strstr(lock, "sock"))
		return is_socket_cache(term);
	return strstr(term, "kmalloc");
}

/* @rest is what follows the name of a symbol or cache, such as "+0x10". */
static uint64_t offset_in(const char *rest)
{
	return *rest == '+' ? strtoull(rest, NULL, 16) : 0;
}

bool lock_term_matches(const char *term, const char *lock, const char *cache)
{
	size_t term_name = MIN(strcspn(term, "+?"), lock_outer_length(term));
	size_t lock_name = MIN(strcspn(lock, "+?"), lock_outer_length(lock));

	if (*term == '&' && *lock != '&') {
		cache = cache ?: home_cache(lock);
		return is_whole_cache(term) && cache && strlen(cache) == term_name - 1 &&
		       !strncmp(term + 1, cache, term_name - 1);
	}
	if (strncmp(term, lock, term_name) != 0 ||
	    (term_name != lock_name && term_name != symbol_base_length(lock)))
		return false;
	if (is_whole_cache(term))
		return true;
	return is_inner(term) == is_inner(lock) &&
	       offset_in(term + term_name) == offset_in(lock + lock_name);
}
