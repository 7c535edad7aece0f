// SPDX-License-Identifier: GPL-2.0
#include "model/lock_term.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/stack.h"
#include "util/error.h"

bool lock_term_address(const char *term, uint64_t *address)
{
	const char *digits = strncasecmp(term, "0x", 2) ? term : term + 2;
	size_t length = strspn(digits, "0123456789abcdefABCDEF");

	if (!length || length > 16 || digits[length])
		return false;
	*address = strtoull(digits, NULL, 16);
	return true;
}

/* Whether @lock is a member of the one kind of object that @cache holds. */
static bool lives_in(const char *cache, const char *lock)
{
	static const char *const tenants[][2] = {
		{ "filp", "file" }, { "files_cache", "files_struct" }, { "fs_cache", "fs_struct" },
		{ "signal_cache", "signal_struct" }, { "sighand_cache", "sighand_struct" },
		{ "sighand_cache", "siglock" }, { "mm_struct", "mmap_lock" },
		{ "shmem_inode_cache", "shmem_inode_info" }, { "sock_inode_cache", "socket" },
		{ "page->ptl", "page" },
	};
	size_t length = strcspn(lock, ".");

	for (size_t i = 0; i < ARRAY_SIZE(tenants); i++) {
		if (!strcmp(cache, tenants[i][0]) && !strncmp(lock, tenants[i][1], length) &&
		    !tenants[i][1][length])
			return true;
	}
	return lock[length] && !strncmp(lock, cache, length) && !cache[length];
}

int lock_terms_check_names(const struct string_list *terms)
{
	for (size_t i = 0; i < terms->count; i++) {
		const char *term = terms->items[i];

		/* Inodes have a cache for each filesystem, and sockets one for each protocol. */
		if (*term == '&' && !strchr(term, '+') &&
		    (strstr(term, "inode") || isupper((unsigned char)term[1])))
			return fail("'%s' holds locks such as inode.i_rwsem or sock.sk_lock, whose names do not tell their cache; give -L those names, or filter a new capture by this cache alone",
				    term);
	}
	return 0;
}

bool lock_term_matches(const char *term, const char *lock)
{
	size_t term_name = strcspn(term, "+?"), lock_name = strcspn(lock, "+?");

	if (*term == '&' && *lock != '&')
		return lives_in(term + 1, lock);
	if (strncmp(term, lock, term_name) != 0 ||
	    (term_name != lock_name && term_name != symbol_base_length(lock)))
		return false;
	if (*term == '&' && term[term_name] != '+')
		return true;
	return strtoull(term + term_name, NULL, 16) == strtoull(lock + lock_name, NULL, 16);
}
