// SPDX-License-Identifier: GPL-2.0
/* Paths in another root directory lead where they would for a process there, and never out. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"
#include "util/in_root.h"

static int root;

static int make_tree(void **state)
{
	static const char *const links[][2] = {
		{ "/a/b", "root/absolute" },
		{ "b/file", "root/a/relative" },
		{ "../../../outside", "root/a/up" },
		{ "/etc/passwd", "root/passwd" },
		{ "loop", "root/loop" },
		{ "/proc/self/root", "root/magic" },
	};
	char top[] = "/tmp/lockmon-root.XXXXXX";

	if (!mkdtemp(top) || chdir(top) ||
	    system("mkdir -p root/a/b root/etc && touch outside root/outside root/a/b/file"))
		return -1;
	for (size_t i = 0; i < sizeof(links) / sizeof(*links); i++) {
		if (symlink(links[i][0], links[i][1]))
			return -1;
	}
	root = open("root", O_PATH);
	return root < 0;
}

static int remove_tree(void **state)
{
	return system("rm -r \"$(pwd -P)\"");
}

static void leads_to(const char *path, const char *expected)
{
	int found = find_in_root(root, path);
	struct stat got, wanted;

	assert_int_equal(fstat(found, &got), 0);
	assert_int_equal(stat(expected, &wanted), 0);
	assert_int_equal(got.st_ino, wanted.st_ino);
	close(found);
}

static void links_are_followed(void **state)
{
	leads_to("/a/b/file", "root/a/b/file");
	leads_to("a//./b/./../b/file", "root/a/b/file");
	leads_to("/absolute/file", "root/a/b/file");
	leads_to("/absolute/../relative", "root/a/b/file");
	leads_to("/a/b/../../a/relative", "root/a/b/file");
	leads_to("/", "root");
}

static void nothing_leads_out(void **state)
{
	leads_to("/../outside", "root/outside");
	leads_to("/a/up", "root/outside");
	assert_int_equal(find_in_root(root, "/passwd"), -1);
	assert_int_equal(find_in_root(root, "/magic/etc/passwd"), -1);
}

static void failures_leave_nothing_open(void **state)
{
	int next = dup(0);

	close(next);
	assert_int_equal(find_in_root(root, "/loop"), -1);
	assert_int_equal(find_in_root(root, "/a/missing/../b"), -1);
	assert_int_equal(find_in_root(root, "/a/b/file/x"), -1);
	assert_int_equal(find_in_root(-1, "/"), -1);
	assert_int_equal(dup(0), next);
	assert_int_equal(dup(0), next + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(links_are_followed),
		cmocka_unit_test(nothing_leads_out),
		cmocka_unit_test(failures_leave_nothing_open),
	};

	return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
