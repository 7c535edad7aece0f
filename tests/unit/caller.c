// SPDX-License-Identifier: GPL-2.0
/* Finding the caller, in stacks of the shapes that different kernels give. */
#include <stdlib.h>
#include <string.h>

#include "model/stack.h"
#include "unit.h"

/* Frames are "symbol", "symbol:module" or "?", and the caller has a '>' before it. */
static void expect_caller(const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	const struct frame *frames[32];
	size_t depth = 0, caller = SIZE_MAX;

	while (rest) {
		char *module = strsep(&rest, " ");
		const char *symbol = strsep(&module, ":");

		if (*symbol == '>') {
			caller = depth;
			symbol++;
		}
		frames[depth++] = frame_intern(&(struct frame){
			.symbol = *symbol == '?' ? NULL : intern(symbol),
			.module = module ? intern(module) : NULL,
			.offset = 0x10,
		});
	}
	free(copy);
	if (stack_caller(stack_intern(frames, depth)) != MIN(caller, depth))
		fail_msg("wrong caller in: %s", text);
}

static void passes_tracepoints_and_locking_code(void **state)
{
	expect_caller("probe:lockmon __mutex_lock.constprop.0 >pipe_write vfs_write");
	expect_caller("probe:lockmon __traceiter_contention_begin __down_common down >a");
	expect_caller("rwsem_down_read_slowpath down_read_killable mmap_read_lock_killable >a");
	expect_caller("__pv_queued_spin_lock_slowpath _raw_spin_lock raw_spin_rq_lock_nested >a");
	expect_caller("queued_write_lock_slowpath do_raw_write_lock _raw_write_lock_irq >a");
	expect_caller("__percpu_down_read cpus_read_lock >a");
	expect_caller("queued_spin_lock_slowpath _raw_spin_lock_irqsave rwsem_wake.isra.0 up_write >a");
}

static void passes_lockdep_and_realtime_code(void **state)
{
	expect_caller("__mutex_lock mutex_lock_killable_nested >a");
	expect_caller("rtlock_slowlock_locked rt_spin_lock >a");
	expect_caller("__rwbase_read_lock rt_read_lock >a");
	expect_caller("__rt_mutex_slowlock_locked.constprop.0 rt_mutex_slowlock mutex_lock >a");
	expect_caller("_raw_spin_lock >rt_mutex_setprio rt_mutex_slowlock");
}

static void passes_kprobes(void **state)
{
	expect_caller("entry:lockmon pre_handler_kretprobe kprobe_ftrace_handler ? __mutex_lock >a");
	expect_caller("kprobe_ftrace_handler ftrace_trampoline:__builtin__ftrace down_write >a");
	expect_caller("kprobe_breakpoint_handler brk_handler do_debug_exception el1_dbg >a");
	expect_caller("el1h_64_sync_handler el1h_64_sync queued_spin_lock_slowpath >a");
}

static void stops_at_the_first_other_frame(void **state)
{
	expect_caller("_raw_spin_lock >try_to_wake_up wake_up_q mutex_unlock a");
	expect_caller("mutex_lock >download_firmware");
	expect_caller("mutex_lock >mutex_lock_test:driver");
	expect_caller("mutex_lock >work:lockmon_extra");
	expect_caller("mutex_lock >? a");
	expect_caller("probe:lockmon __mutex_lock");
}

static void a_function_is_the_same_in_any_build(void **state)
{
	static const char *const pieces[] = {
		"bar.isra.0", "bar.cold", "bar.part.0.cold", "bar.llvm.1234", "bar.3",
	};
	const struct frame *bar = frame_intern(&(struct frame){ .symbol = intern("bar") });

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		struct frame frame = { .symbol = intern(pieces[i]), .offset = 8, .address = i };

		assert_ptr_equal(frame_intern(&frame)->function, bar);
	}
	assert_int_equal(symbol_base_length("inode.i_rwsem"), strlen("inode.i_rwsem"));
	assert_int_equal(symbol_base_length("disk.partitions"), strlen("disk.partitions"));
}

static void a_frame_keeps_no_address_that_is_in_doubt(void **state)
{
	struct frame frame = { .symbol = intern("moved"), .offset = 4, .address = 0x1004 };
	const struct frame *first = frame_intern(&frame);

	assert_int_equal(first->address, 0x1004);
	frame.address = 0;
	assert_int_equal(frame_intern(&frame)->address, 0x1004);
	frame.address = 0x2004;
	assert_ptr_equal(frame_intern(&frame), first);
	assert_int_equal(first->address, 0);
	assert_int_equal(frame_intern(&frame)->address, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(passes_tracepoints_and_locking_code),
		cmocka_unit_test(passes_lockdep_and_realtime_code),
		cmocka_unit_test(passes_kprobes),
		cmocka_unit_test(stops_at_the_first_other_frame),
		cmocka_unit_test(a_function_is_the_same_in_any_build),
		cmocka_unit_test(a_frame_keeps_no_address_that_is_in_doubt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
