// SPDX-License-Identifier: GPL-2.0
/* The per-CPU tables: every wait finds a row, however full the table is. */
#include "../unit/unit.h"
#include "keys.h"

/* Counts a wait as a probe does when it has no other table to borrow. */
static struct lm_table_row *count(struct lm_table *table, const struct lm_key *key)
{
	u32 hash = lm_key_hash(key);
	struct lm_table_row *row = lm_table_hit(table, key, hash);

	row = row ?: lm_table_search(table, key, hash) ?: lm_table_coarse_row(table, key);
	row->tally.wait.count++;
	return row;
}

/* Adds stacks of one lock until one of them no longer fits. Returns how many did. */
static unsigned int fill(struct lm_table *table)
{
	union row_buffer buffer;
	unsigned int rows = 0;

	while (count(table, make_key(&buffer, 1, 1, rows, DEPTH))->key.detail == LOCKMON_DETAIL_FULL)
		rows++;
	return rows;
}

static void keys_that_differ_anywhere_get_different_rows(void **state)
{
	struct lm_table *table = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);
	union row_buffer buffer;
	struct lm_key *key = make_key(&buffer, 1, 1, 1, DEPTH);
	struct lm_table_row *row = lm_table_search(table, key, 0);

	for (size_t byte = 0; byte < lm_key_size(key); byte++) {
		((u8 *)key)[byte] ^= 1;
		assert_null(lm_table_hit(table, key, 0));
		((u8 *)key)[byte] ^= 1;
		assert_ptr_equal(lm_table_hit(table, key, 0), row);
	}
	kvfree(table);
}

static void colliding_keys_are_found_again_and_the_search_is_bounded(void **state)
{
	struct lm_table *table = lm_table_alloc(LM_TABLE_MAX_SIZE, 0);
	struct lm_table_row *rows[17];
	union row_buffer buffer;

	/* This hash starts at the end of the index, so the search has to wrap. */
	for (u32 i = 0; i < 17; i++)
		rows[i] = lm_table_search(table, make_key(&buffer, 1, 1, i, 1), U32_MAX);
	assert_null(rows[16]);
	for (u32 i = 0; i < 16; i++) {
		assert_int_equal(rows[i]->key.frames[0].value, i);
		assert_ptr_equal(lm_table_search(table, make_key(&buffer, 1, 1, i, 1), U32_MAX),
				 rows[i]);
	}
	kvfree(table);
}

static void a_full_table_drops_the_stack_and_then_the_lock(void **state)
{
	struct lm_table *table = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);
	union row_buffer buffer;
	struct lm_table_row *row;
	u64 lock = 1;

	fill(table);
	assert_true(lm_table_is_filling(table));
	for (;;) {
		row = count(table, make_key(&buffer, ++lock, 1, 0, DEPTH));
		assert_int_equal(row->key.depth, 0);
		assert_int_equal(row->key.cgroup, 0);
		if (row->key.detail != LOCKMON_DETAIL_LOCK)
			break;
		assert_int_equal(row->key.lock, lock);
	}
	/* A quarter of the table is kept for rows by lock. */
	assert_true(lock > LM_TABLE_MIN_SIZE / 4 / sizeof(*row) - 1);
	assert_int_equal(row->key.detail, LOCKMON_DETAIL_TYPE);
	assert_int_equal(row->key.lock, 0);
	/* A key that already has a row keeps it. */
	assert_int_equal(count(table, make_key(&buffer, 1, 1, 0, DEPTH))->tally.wait.count, 2);
	kvfree(table);
}

static void a_coarse_row_keeps_the_frames_that_may_name_its_lock(void **state)
{
	struct lm_table *table = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);
	union row_buffer buffer;
	struct lm_key *key = make_key(&buffer, 1, 1, 100, DEPTH);
	const struct lm_key *coarse;

	key->lock_kind = LM_LOCK_SLAB;
	key->lock_offset = 24;
	coarse = &lm_table_coarse_row(table, key)->key;
	assert_int_equal(coarse->lock_offset, 24);
	assert_int_equal(coarse->depth, LM_NAMING_DEPTH);
	assert_memory_equal(coarse->frames, key->frames, LM_NAMING_DEPTH * sizeof(*key->frames));
	kvfree(table);
}

static void a_cleared_table_is_like_a_new_one(void **state)
{
	struct lm_table *table = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);
	struct lm_table *fresh = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);

	assert_true(fill(table) > 0);
	table->filled = fresh;
	table->fold_asked = true;
	lm_table_clear(table);
	assert_false(lm_table_is_filling(table));
	assert_null(lm_table_next(table, NULL));
	assert_memory_equal(table, fresh, LM_TABLE_MIN_SIZE);
	kvfree(table);
	kvfree(fresh);
}

static void check_random_waits(struct lm_table *table, unsigned int locks, unsigned int paths)
{
	u64 by_type[LM_PROBE_TYPES] = {};
	struct lm_table_row *row;
	union row_buffer buffer;

	for (unsigned int i = 0; i < 5000; i++) {
		struct lm_key *key = make_key(&buffer, 1 + pick(locks), 1, pick(paths),
					      pick(DEPTH + 1));

		key->type = pick(LM_PROBE_TYPES);
		key->lock_kind = pick(2) ? LM_LOCK_SLAB : LM_LOCK_ADDRESS;
		by_type[key->type]++;
		row = count(table, key);
		assert_int_equal(row->key.type, key->type);
		if (row->key.detail == LOCKMON_DETAIL_FULL)
			assert_memory_equal(&row->key, key, lm_key_size(key));
		else if (row->key.detail != LOCKMON_DETAIL_TYPE)
			assert_int_equal(row->key.lock, key->lock);
	}
	assert_true(table->next_row <= table->size);
	for (row = NULL; (row = lm_table_next(table, row));)
		by_type[row->key.type] -= row->tally.wait.count;
	for (unsigned int type = 0; type < LM_PROBE_TYPES; type++)
		assert_int_equal(by_type[type], 0);
}

static void no_wait_is_lost_or_counted_under_a_wrong_key(void **state)
{
	for (size_t size = LM_TABLE_MIN_SIZE; size <= LM_TABLE_MAX_SIZE; size *= 2) {
		struct lm_table *table = lm_table_alloc(size, 0);

		for (unsigned int round = 0; round < 12; round++) {
			check_random_waits(table, BIT(round), BIT(pick(8)));
			lm_table_clear(table);
		}
		kvfree(table);
	}
}

static void the_reserve_lends_each_table_once(void **state)
{
	struct lm_table *first = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);
	struct lm_table *second = lm_table_alloc(LM_TABLE_MIN_SIZE, 0);
	struct lm_reserve reserve = { .count = 2 };

	lm_reserve_return(&reserve, first);
	lm_reserve_return(&reserve, second);

	assert_ptr_equal(lm_reserve_take(&reserve), first);
	assert_ptr_equal(lm_reserve_take(&reserve), second);
	assert_null(lm_reserve_take(&reserve));
	lm_reserve_return(&reserve, second);
	lm_reserve_return(&reserve, first);
	assert_ptr_equal(lm_reserve_take(&reserve), second);
	assert_ptr_equal(lm_reserve_take(&reserve), first);
	assert_null(lm_reserve_take(&reserve));
	kvfree(first);
	kvfree(second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_that_differ_anywhere_get_different_rows),
		cmocka_unit_test(colliding_keys_are_found_again_and_the_search_is_bounded),
		cmocka_unit_test(a_full_table_drops_the_stack_and_then_the_lock),
		cmocka_unit_test(a_coarse_row_keeps_the_frames_that_may_name_its_lock),
		cmocka_unit_test(a_cleared_table_is_like_a_new_one),
		cmocka_unit_test(no_wait_is_lost_or_counted_under_a_wrong_key),
		cmocka_unit_test(the_reserve_lends_each_table_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
