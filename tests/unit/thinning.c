// SPDX-License-Identifier: GPL-2.0
/* User stacks that were sampled at different rates, with a stand-in for the unwinder. */
#include <string.h>

#include "query/user_stacks.h"

#include "unit.h"

#define CALM	1
#define STORM	2

/* The stack of each sample, by id. */
static uint32_t unwound[1 << 16];
static uint32_t last_id;

struct ustack *ustack_start(const char *symfs)
{
	return (struct ustack *)unwound;
}

void ustack_stop(struct ustack *us)
{
}

int ustack_events_error(const struct ustack *us)
{
	return 0;
}

void ustack_expect(struct ustack *us, pid_t pid)
{
}

void ustack_add(struct ustack *us, const struct lockmon_sample *sample, const uint8_t *bytes,
		size_t size)
{
	unwound[sample->id] = sample->pid;
}

bool ustack_find(struct ustack *us, uint32_t id, uint32_t *stack)
{
	*stack = unwound[id];
	return true;
}

void ustack_flush(struct ustack *us)
{
}

size_t ustack_frames(struct ustack *us, uint32_t stack, const struct ustack_frame **frames)
{
	static const struct ustack_frame named[] = {
		[CALM] = { .function = "calm" }, [STORM] = { .function = "storm" },
	};

	*frames = &named[stack];
	return 1;
}

static void add_samples(struct user_stacks *stacks, uint32_t stack, uint32_t shift, uint32_t count)
{
	const struct row row = { .tally.finished[PART_WHOLE] = { 1, 1, 1, 1 } };

	while (count--) {
		user_stacks_defer(stacks, &row, ++last_id);
		user_stacks_add(stacks, &(struct lockmon_sample){
			.id = last_id, .pid = stack, .shift = shift,
		}, NULL, 0);
		user_stacks_poll(stacks);
	}
}

/* Sets @counts to the waits with no stack, and with each of the two. */
static void report(struct user_stacks *stacks, uint64_t counts[STORM + 1])
{
	struct snapshot snapshot = { .dims = BIT(DIM_USER_STACK) };

	memset(counts, 0, (STORM + 1) * sizeof(*counts));
	user_stacks_deliver(stacks, &snapshot);
	for (size_t i = 0; i < snapshot.table.count; i++) {
		const struct row *row = snapshot.table.rows[i];
		const struct stack *stack = row->key.user_stack;

		counts[!stack->depth ? 0 : strcmp(stack->frames[0]->symbol, "calm") ? STORM : CALM] +=
			tally_count(&row->tally);
	}
	snapshot_release(&snapshot);
}

static void every_wait_of_a_report_has_the_same_chance(void **state)
{
	struct user_stacks stacks = {};
	uint64_t counts[STORM + 1];

	assert_int_equal(user_stacks_start(&stacks, &(struct query){}), 0);
	/* These stand for 16,000 waits of each kind. */
	add_samples(&stacks, CALM, 0, 8000);
	add_samples(&stacks, STORM, 4, 1000);
	add_samples(&stacks, CALM, 1, 4000);
	report(&stacks, counts);
	assert_int_equal(counts[STORM], 1000);
	assert_in_range(counts[CALM], 850, 1150);
	assert_int_equal(counts[0] + counts[CALM], 12000);

	/* The storm does not thin the next interval. */
	add_samples(&stacks, CALM, 0, 100);
	report(&stacks, counts);
	assert_int_equal(counts[CALM], 100);
	user_stacks_stop(&stacks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_wait_of_a_report_has_the_same_chance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
