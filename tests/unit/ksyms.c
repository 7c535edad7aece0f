// SPDX-License-Identifier: GPL-2.0
/* Kernel symbols from text and ELF files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sym/ksyms.h"
#include "util/error.h"

#include <cmocka.h>

#define ANCHOR	UINT64_C(0xffffffff81000100)
#define DATA	UINT64_C(0xffffffff82000000)
#define SLIDE	UINT64_C(0x1e00000)

static const char listing[] =
	"0000000000000000 A __per_cpu_start\n"
	"0000000000001000 A small\n"
	"0000000000001040 A runqueues\n"
	"0000000000002000 A __per_cpu_end\n"
	"ffffffff81000000 T _stext\n"
	"ffffffff81000100 T sprint_symbol\n"
	"ffffffff81800000 T _etext\n"
	"ffffffff82000000 D _sdata\n"
	"ffffffff82000000 d foo.llvm.123\n"
	"ffffffff82000040 T foobar\n"
	"ffffffff82000080 b table\n"
	"ffffffff82004000 B _end\n"
	"0000000000002040 a $d\t[extra]\n"
	"0000000000002040 a per_cpu_of_module\t[extra]\n"
	"ffffffffc0002000 d of_module\t[extra]\n";

static struct ksyms ksyms;

/* The path lasts until the next call. */
static const char *file_of(const char *text)
{
	static char path[32];
	int fd = memfd_create("symbols", MFD_CLOEXEC);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return path;
}

static int tear_down(void **state)
{
	ksyms_release(&ksyms);
	return 0;
}

static void expect_symbol(const char *name, uint64_t address, uint64_t size, bool percpu)
{
	struct ksym_match *matches;

	assert_int_equal(ksyms_find(&ksyms, name, &matches), 1);
	assert_int_equal(matches->address, address);
	assert_int_equal(matches->size, size);
	assert_int_equal(matches->percpu, percpu);
	free(matches);
}

static void per_cpu_names_read_only_the_start(void **state)
{
	ksyms.running_path = file_of(listing);
	assert_string_equal(ksyms_name_percpu(&ksyms, 0x1008), "small+0x8");
	assert_string_equal(ksyms_name_percpu(&ksyms, 0x1040), "rq_lock");
	assert_string_equal(ksyms_name_percpu(&ksyms, 0x1800), "runqueues");
	assert_null(ksyms_name_percpu(&ksyms, 0x9000));
	assert_int_equal(ksyms.extent, KSYMS_PERCPU);
	assert_string_equal(ksyms_name_percpu(&ksyms, 0x2040), "per_cpu_of_module");
	assert_null(ksyms_name_percpu(&ksyms, 0x2010));
}

static void hidden_addresses_name_nothing(void **state)
{
	ksyms.running_path = file_of("0 A small\n0 A __per_cpu_end\n0 T _text\n0 D lock\n");
	assert_null(ksyms_name_percpu(&ksyms, 0));
	expect_symbol("small", 0, 1 << 20, true);
	expect_symbol("lock", 0, 1 << 20, false);
}

static void names_match_whole_or_up_to_a_suffix(void **state)
{
	struct ksym_match *matches;

	ksyms.running_path = file_of(listing);
	expect_symbol("foo", DATA, 0x40, false);
	expect_symbol("table", DATA + 0x80, 0x3f80, false);
	expect_symbol("small", 0x1000, 0x40, true);
	expect_symbol("foobar", DATA + 0x40, 0x40, false);
	assert_int_equal(ksyms_find(&ksyms, "fo", &matches), 0);
	assert_int_equal(ksyms_find(&ksyms, "sprint_symbol", &matches), 0);
}

static void a_file_moves_with_the_kernel(void **state)
{
	assert_int_equal(ksyms_use_kallsyms(&ksyms, file_of(listing), ANCHOR + SLIDE), 0);
	expect_symbol("foobar", DATA + SLIDE + 0x40, 0x40, false);
	assert_string_equal(ksyms_name_static(&ksyms, DATA + SLIDE + 8), "foo.llvm.123+0x8");
	assert_string_equal(ksyms_name_static(&ksyms, DATA + SLIDE + 0x900), "table");
	assert_string_equal(ksyms_name_percpu(&ksyms, 0x1000), "small");
	assert_null(ksyms_name_static(&ksyms, DATA + SLIDE + 0x4100));
	assert_null(ksyms_name_static(&ksyms, 0xffffffffc0002000));
	assert_null(ksyms_name_static(&ksyms, 0));
}

static void a_file_may_be_saved_on_windows(void **state)
{
	const char *path = file_of("\357\273\277FFFFFFFF81000100 T sprint_symbol\r\n\r\n"
				   " ffffffff82000000  D  lock \r\nffffffff82000040 D end");

	assert_int_equal(ksyms_use_kallsyms(&ksyms, path, ANCHOR), 0);
	expect_symbol("lock", DATA, 0x40, false);
}

static void expect_refusal(int result, const char *words)
{
	assert_int_equal(result, -1);
	assert_non_null(strstr(error_message(), words));
}

static void wrong_files_are_refused(void **state)
{
	expect_refusal(ksyms_use_kallsyms(&ksyms, file_of(listing), ANCHOR + 16), "running kernel");
	expect_refusal(ksyms_use_kallsyms(&ksyms, file_of("0 T sprint_symbol\n"), ANCHOR),
		       "addresses");
	expect_refusal(ksyms_use_kallsyms(&ksyms, file_of("1 T a\nprose\n"), ANCHOR), "line 2");
	expect_refusal(ksyms_use_kallsyms(&ksyms, "/dev/zero", ANCHOR), "line 1");
	expect_refusal(ksyms_use_vmlinux(&ksyms, file_of(listing), ANCHOR), "not an ELF");
	expect_refusal(ksyms_use_vmlinux(&ksyms, "/proc/self/exe", ANCHOR), "kernel's symbols");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(per_cpu_names_read_only_the_start, tear_down),
		cmocka_unit_test_teardown(hidden_addresses_name_nothing, tear_down),
		cmocka_unit_test_teardown(names_match_whole_or_up_to_a_suffix, tear_down),
		cmocka_unit_test_teardown(a_file_moves_with_the_kernel, tear_down),
		cmocka_unit_test_teardown(a_file_may_be_saved_on_windows, tear_down),
		cmocka_unit_test_teardown(wrong_files_are_refused, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
