// SPDX-License-Identifier: GPL-2.0
/* Kernel symbols from text and ELF files. */
#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/intern.h"
#include "sym/ksyms.h"
#include "util/error.h"

#include <cmocka.h>

#define ANCHOR	UINT64_C(0xffffffff81000100)
#define DATA	UINT64_C(0xffffffff82000000)
#define SLIDE	UINT64_C(0x1e00000)

static const char kallsyms[] =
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

static const char *file_of_bytes(const void *bytes, size_t size)
{
	int fd = memfd_create("symbols", MFD_CLOEXEC);
	char path[32];

	assert_int_equal(write(fd, bytes, size), size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return intern(path);
}

static const char *file_of(const char *text)
{
	return file_of_bytes(text, strlen(text));
}

/* Keeps this machine's kernel out of the tests. */
static int set_up(void **state)
{
	ksyms.running_path = "/dev/null";
	ksyms.notes_path = "/dev/null";
	return 0;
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
	ksyms.running_path = file_of(kallsyms);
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

	ksyms.running_path = file_of(kallsyms);
	expect_symbol("foo", DATA, 0x40, false);
	expect_symbol("table", DATA + 0x80, 0x3f80, false);
	expect_symbol("small", 0x1000, 0x40, true);
	expect_symbol("foobar", DATA + 0x40, 0x40, false);
	assert_int_equal(ksyms_find(&ksyms, "fo", &matches), 0);
	assert_int_equal(ksyms_find(&ksyms, "sprint_symbol", &matches), 0);
}

static void a_file_moves_with_the_kernel(void **state)
{
	assert_int_equal(ksyms_use_kallsyms(&ksyms, file_of(kallsyms), ANCHOR + SLIDE), 0);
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
	expect_refusal(ksyms_use_kallsyms(&ksyms, file_of(kallsyms), ANCHOR + 16),
		       "another kernel build");
	expect_refusal(ksyms_use_kallsyms(&ksyms, file_of("0 T sprint_symbol\n"), ANCHOR),
		       "addresses");
	expect_refusal(ksyms_use_kallsyms(&ksyms, file_of("1 T a\nprose\n"), ANCHOR), "line 2");
	expect_refusal(ksyms_use_kallsyms(&ksyms, "/dev/zero", ANCHOR), "line 1");
	expect_refusal(ksyms_use_vmlinux(&ksyms, file_of(kallsyms), ANCHOR), "not an ELF");
	expect_refusal(ksyms_use_vmlinux(&ksyms, "/proc/self/exe", ANCHOR), "kernel's symbols");
}

/* A System.map. "twin" is the name of two functions and of a variable. */
#define MAP_HEAD	"ffffffff81000000 T _stext\nffffffff81000100 T sprint_symbol\n"
#define MAP_CODE	"ffffffff81000200 T alias\nffffffff81000200 T first\n" \
			"ffffffff81000300 t twin\nffffffff81000400 t twin\n" \
			"ffffffff81000500 T second\n"
#define MAP_DATA	"ffffffff82000000 d lock\nffffffff82000040 d twin\n"
/* /proc/kallsyms of that build, moved by SLIDE and without data symbols. */
#define RUNNING		"ffffffff82e00000 T _stext\nffffffff82e00100 T sprint_symbol\n" \
			"ffffffff82e00200 T first\nffffffff82e00200 T alias\n" \
			"ffffffff82e00300 t twin\nffffffff82e00400 t twin\n" \
			"ffffffff82e00500 T second\n"
#define HIDDEN		"0 T _stext\n0 T sprint_symbol\n0 T first\n0 T alias\n0 t twin\n" \
			"0 t twin\n0 T second\n"

static int use_map(const char *running, const char *map)
{
	ksyms.running_path = file_of(running);
	return ksyms_use_kallsyms(&ksyms, file_of(map), *running == '0' ? 0 : ANCHOR + SLIDE);
}

static void the_same_build_is_accepted(void **state)
{
	static const char *const maps[] = {
		MAP_HEAD MAP_CODE MAP_DATA,
		/* Symbols that kallsyms leaves out, and a module that has since moved. */
		MAP_HEAD MAP_CODE "ffffffff81000600 t a_veneer\n" MAP_DATA
		"ffffffffc0000000 t second\t[extra]\n",
		/* Partial lists. */
		MAP_HEAD MAP_DATA,
		MAP_HEAD "ffffffff81000400 t twin\n" MAP_DATA,
		"ffffffff81000100 T sprint_symbol\n" MAP_DATA,
	};

	for (size_t i = 0; i < ARRAY_SIZE(maps); i++) {
		assert_int_equal(use_map(HIDDEN "0 t first\t[other]\n", maps[i]), 0);
		assert_int_equal(use_map(RUNNING "ffffffffc0001000 d lock\t[other]\n", maps[i]), 0);
		assert_string_equal(ksyms_name_static(&ksyms, DATA + SLIDE), "lock");
	}
	assert_int_equal(use_map(RUNNING, RUNNING), 0);
}

/* In each, sprint_symbol is a whole number of pages from where it runs. */
static void another_build_is_refused(void **state)
{
	expect_refusal(use_map(RUNNING, MAP_HEAD "ffffffff81000510 T second\n" MAP_DATA),
		       "another kernel build: 'second' is at a different address");
	expect_refusal(use_map(RUNNING "ffffffff83e00008 d lock\n", MAP_HEAD MAP_CODE MAP_DATA),
		       "'lock' is at a different address");
	expect_refusal(use_map(HIDDEN, MAP_HEAD "ffffffff81000200 T second\n"
					"ffffffff81000500 T first\n"),
		       "'first' and 'second' are in a different order");
}

static void a_full_list_must_have_every_function(void **state)
{
	char *running, *map;
	size_t running_size, map_size;
	FILE *running_stream = open_memstream(&running, &running_size);
	FILE *map_stream = open_memstream(&map, &map_size);

	fputs(HIDDEN, running_stream);
	fputs(MAP_HEAD MAP_CODE, map_stream);
	for (int i = 0; i < 100; i++) {
		fprintf(running_stream, "0 t function_%d\n", i);
		if (i != 42)
			fprintf(map_stream, "ffffffff81001%02x0 t function_%d\n", i, i);
	}
	fclose(running_stream);
	fclose(map_stream);
	expect_refusal(use_map(running, map), "it lacks the function 'function_42'");
	free(running);
	free(map);
}

/* A note of another owner that has the same type, and then the build id. */
struct test_notes {
	struct {
		Elf64_Nhdr header;
		char owner[4];
		uint32_t value;
	} items[2];
};

static struct test_notes notes_with(uint32_t build_id)
{
	return (struct test_notes){ {
		{ { 4, 3, NT_GNU_BUILD_ID }, "Xen", 0 },
		{ { 4, 4, NT_GNU_BUILD_ID }, "GNU", build_id },
	} };
}

/* Uses a vmlinux with that build id, and with the function "second" at @second. */
static int use_vmlinux(uint32_t build_id, uint64_t second)
{
	struct test_image {
		Elf64_Ehdr header;
		Elf64_Shdr sections[4];
		Elf64_Sym symbols[4];
		struct test_notes notes;
		char names[32];
	} image = {
		.header = {
			.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct test_image, sections),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = 4,
		},
#define SECTION(type, member) { \
	.sh_type = (type), .sh_offset = offsetof(struct test_image, member), \
	.sh_size = sizeof(image.member), .sh_link = 2 }
		.sections = {
			{}, SECTION(SHT_SYMTAB, symbols), SECTION(SHT_STRTAB, names),
			SECTION(SHT_NOTE, notes),
		},
		.symbols = {
			{}, { 1, STT_FUNC, 0, 1, ANCHOR, 16 }, { 15, STT_FUNC, 0, 1, second, 16 },
			{ 22, STT_OBJECT, 0, 1, DATA, 32 },
		},
		.notes = notes_with(build_id),
		.names = "\0sprint_symbol\0second\0lock",
	};

	return ksyms_use_vmlinux(&ksyms, file_of_bytes(&image, sizeof(image)), ANCHOR + SLIDE);
}

static void a_vmlinux_is_checked_by_build_id_or_else_by_symbols(void **state)
{
	struct test_notes notes = notes_with(1);

	ksyms.running_path = file_of(RUNNING);
	assert_int_equal(use_vmlinux(2, ANCHOR + 0x400), 0);
	expect_refusal(use_vmlinux(2, ANCHOR + 0x410), "'second' is at a different address");

	ksyms.notes_path = file_of_bytes(&notes, sizeof(notes));
	expect_refusal(use_vmlinux(2, ANCHOR + 0x400), "build id is 02000000");
	assert_int_equal(use_vmlinux(1, ANCHOR + 0x400), 0);
	expect_symbol("lock", DATA + SLIDE, 32, false);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(per_cpu_names_read_only_the_start),
		TEST(hidden_addresses_name_nothing),
		TEST(names_match_whole_or_up_to_a_suffix),
		TEST(a_file_moves_with_the_kernel),
		TEST(a_file_may_be_saved_on_windows),
		TEST(wrong_files_are_refused),
		TEST(the_same_build_is_accepted),
		TEST(another_build_is_refused),
		TEST(a_full_list_must_have_every_function),
		TEST(a_vmlinux_is_checked_by_build_id_or_else_by_symbols),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
