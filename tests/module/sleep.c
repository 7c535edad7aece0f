// SPDX-License-Identifier: GPL-2.0
/* The types that sleeps get from their stacks. */
#include "../unit/unit.h"
#include "naming/sleep.h"

/* @stack is the callers of schedule(), innermost first. "lm_" marks lockmon's own functions. */
static enum lockmon_type type_of(const char *stack)
{
	struct lm_sleep_hint hints[16];
	unsigned int count = 0;
	char text[512], *rest = text, *function;

	snprintf(text, sizeof(text), "__schedule schedule %s", stack);
	while ((function = strsep(&rest, " ")))
		hints[count++] = lm_sleep_hint(function, strncmp(function, "lm_", 3) ? "" : "lockmon");
	return lm_sleep_type(hints, count);
}

#define assert_type(type, stack) assert_int_equal(type_of(stack), LOCKMON_TYPE_##type)
#define assert_no_wait(stack) assert_int_equal(type_of(stack), LM_NOT_A_WAIT)

static void a_caller_refines_the_way_of_waiting(void **state)
{
	assert_type(BLOCKED_IO, "io_schedule driver_read");
	assert_type(BLOCKED_FOLIO, "io_schedule folio_wait_bit_common some_read");
	assert_type(BLOCKED_WRITEBACK, "io_schedule folio_wait_bit folio_wait_writeback");
	assert_type(BLOCKED_BUFFER,
		    "io_schedule bit_wait_io __wait_on_bit out_of_line_wait_on_bit __wait_on_buffer");
	assert_type(BLOCKED_TIMER, "schedule_timeout msleep driver_poll");
	assert_type(BLOCKED_THROTTLE, "schedule_timeout msleep shrink_inactive_list");
	assert_type(BLOCKED_THROTTLE,
		    "schedule_timeout schedule_timeout_killable __mem_cgroup_handle_over_high");
	assert_type(BLOCKED_MISC, "schedule_timeout wait_for_completion driver_reset");
}

static void the_innermost_reason_wins(void **state)
{
	assert_type(BLOCKED_JOURNAL, "jbd2_log_wait_commit ext4_sync_file nfs_commit");
	assert_type(BLOCKED_BUFFER, "io_schedule __wait_on_buffer jbd2_journal_commit_transaction");
	assert_type(BLOCKED_WORK, "schedule_timeout wait_for_completion __flush_work xlog_force");
	assert_type(BLOCKED_REMOTE, "rpc_wait_bit_killable __wait_on_bit __rpc_execute");
	assert_type(BLOCKED_RCU, "schedule_timeout wait_for_completion __wait_rcu_gp.part.0");
	assert_type(BLOCKED_FROZEN, "__refrigerator get_signal");
}

static void some_functions_count_only_if_they_sleep_themselves(void **state)
{
	assert_type(BLOCKED_VFORK, "schedule_timeout wait_for_completion_state kernel_clone");
	assert_type(BLOCKED_MISC, "wait_for_completion copy_something kernel_clone");
	assert_type(SOCKET, "__lock_sock lock_sock_nested tcp_sendmsg");
	assert_type(VMA, "__vma_start_exclude_readers __vma_start_write mprotect_fixup");
	assert_no_wait("schedule_preempt_disabled kthread ret_from_fork");
	assert_type(BLOCKED_MISC, "wait_for_completion driver_thread kthread ret_from_fork");
}

static void sleeps_of_locks_and_of_lockmon_are_left_out(void **state)
{
	assert_no_wait("schedule_preempt_disabled __mutex_lock.constprop.0 jbd2_journal_flush");
	assert_no_wait("schedule_preempt_disabled rwsem_down_write_slowpath down_write");
	assert_no_wait("schedule_timeout ___down_common __down down");
	assert_no_wait("wait_for_completion __synchronize_srcu lm_active_remove");
	assert_type(BLOCKED_MISC, "download_firmware");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_caller_refines_the_way_of_waiting),
		cmocka_unit_test(the_innermost_reason_wins),
		cmocka_unit_test(some_functions_count_only_if_they_sleep_themselves),
		cmocka_unit_test(sleeps_of_locks_and_of_lockmon_are_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
