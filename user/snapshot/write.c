// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "format/json.h"
#include "model/type.h"
#include "snapshot/file.h"

const char *const finished_keys[PART_COUNT] = { "wait", "spin", "sleep" };
const char *const unfinished_keys[PART_COUNT] = { "open_wait", "open_spin", "open_sleep" };
const char *const detail_words[] = { "full", "cgroup", "lock", "type" };
const char *const actor_words[] = { "unknown", "task", "softirq", "hardirq", "nmi", "readers" };
const char *const place_words[] = { "unknown", "cpu", "node", "process" };

/* The file's number for each frame and stack, by serial; plus one, so 0 is none. */
struct writer {
	FILE *out;
	size_t *frame_numbers;
	size_t *stack_numbers;
	const struct stack **stacks;
	size_t stack_count;
};

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_set(object, key, json_string_nocheck(text));
}

static void set_count(json_t *object, const char *key, uint64_t value)
{
	if (value)
		json_set(object, key, json_count(value));
}

/* As a string, since JSON's numbers do not reach that far. */
static void set_hex(json_t *object, const char *key, uint64_t value)
{
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%#" PRIx64, value);
	set_text(object, key, value ? text : NULL);
}

static void set_flag(json_t *object, const char *key, bool value)
{
	if (value)
		json_set(object, key, json_true());
}

static void put_element(FILE *out, size_t index, json_t *value)
{
	fputs(index ? ",\n" : "\n", out);
	json_put(out, value);
}

static json_t *origin_json(const struct origin *origin)
{
	json_t *object = json_object();

	set_text(object, "tool", LOCKMON_VERSION);
	set_text(object, "host", origin->host);
	set_text(object, "kernel", origin->kernel);
	set_text(object, "capture", origin->capture);
	set_text(object, "filters", origin->filters);
	set_count(object, "started_us", origin->started / NSEC_PER_USEC);
	set_count(object, "cpus", origin->cpus);
	set_count(object, "merged", origin->merged);
	set_flag(object, "mixed_hosts", origin->mixed_hosts);
	set_flag(object, "mixed_kernels", origin->mixed_kernels);
	set_flag(object, "raw_addresses", origin->raw_addresses);
	return object;
}

static json_t *heading_json(const struct snapshot *snapshot)
{
	uint32_t dims = (snapshot->dims | BIT(DIM_TYPE)) & ~BIT(DIM_CALLER);
	json_t *object = json_object();

	set_text(object, "format", SNAPSHOT_FORMAT);
	set_count(object, "version", SNAPSHOT_VERSION);
	json_set(object, "origin", origin_json(&snapshot->origin));
	json_set(object, "duration_ns", json_count(snapshot->duration));
	json_set(object, "dimensions", json_dims(dims));
	json_set(object, "uncovered", json_types(snapshot->uncovered));
	json_set(object, "by_kprobe", json_types(snapshot->by_kprobe));
	json_set(object, "lost", json_losses(snapshot));
	set_count(object, "undecided_count", snapshot->undecided.count);
	set_count(object, "undecided_ns", snapshot->undecided.total);
	set_flag(object, "estimated", snapshot->estimated);
	return object;
}

static void number_stacks(struct writer *writer, const struct row_key *key)
{
	const struct stack *stacks[] = { key->stack, key->holder_stack, key->user_stack };

	for (size_t i = 0; i < ARRAY_SIZE(stacks) && !key->detail; i++) {
		if (!stacks[i] || !stacks[i]->depth || writer->stack_numbers[stacks[i]->serial])
			continue;
		writer->stacks[writer->stack_count++] = stacks[i];
		writer->stack_numbers[stacks[i]->serial] = writer->stack_count;
	}
}

static json_t *frame_json(const struct frame *frame)
{
	json_t *object = json_object();

	set_text(object, "symbol", frame->symbol);
	set_hex(object, "offset", frame->offset);
	set_text(object, "module", frame->module);
	set_hex(object, "address", frame->address);
	set_text(object, "file", frame->file);
	set_count(object, "line", frame->line);
	set_flag(object, "user", frame->user);
	set_flag(object, "inlined", frame->inlined);
	return object;
}

static void write_stacks(struct writer *writer)
{
	FILE *out = writer->out;
	size_t frames = 0;

	fputs(",\n\"frames\":[", out);
	for (size_t i = 0; i < writer->stack_count; i++) {
		for (size_t at = 0; at < writer->stacks[i]->depth; at++) {
			const struct frame *frame = writer->stacks[i]->frames[at];

			if (writer->frame_numbers[frame->serial])
				continue;
			put_element(out, frames, frame_json(frame));
			writer->frame_numbers[frame->serial] = ++frames;
		}
	}
	fputs("],\n\"stacks\":[", out);
	for (size_t i = 0; i < writer->stack_count; i++) {
		const struct stack *stack = writer->stacks[i];

		fputs(i ? ",\n[" : "\n[", out);
		for (size_t at = 0; at < stack->depth; at++)
			fprintf(out, "%s%zu", at ? "," : "",
				writer->frame_numbers[stack->frames[at]->serial] - 1);
		fputc(']', out);
	}
	fputc(']', out);
}

/* A task is [name, id]; anything else is a word. */
static void set_actor(json_t *object, const char *key, const struct actor *actor)
{
	if (actor->kind == LOCKMON_ACTOR_TASK)
		json_set(object, key, json_pack("[so]", actor->name, json_count(actor->id)));
	else if (actor->kind)
		set_text(object, key, actor_words[actor->kind]);
}

static void set_stack(const struct writer *writer, json_t *object, enum dim dim,
		      const struct stack *stack)
{
	if (stack && stack->depth)
		json_set(object, dim_table[dim].key, json_count(writer->stack_numbers[stack->serial] - 1));
}

static json_t *key_json(const struct writer *writer, const struct row_key *whole)
{
	json_t *object = json_object();
	struct row_key key = *whole;

	key_project(&key, ~dims_lost_at(key.detail));
	set_text(object, "type", type_name(key.type));
	if (key.detail)
		set_text(object, "detail", detail_words[MIN(key.detail, LOCKMON_DETAIL_TYPE)]);
	set_text(object, "lock", key.lock);
	set_hex(object, "address", key.address);
	set_text(object, "cgroup", key.cgroup);
	set_count(object, "cpu", key.cpu);
	set_actor(object, "task", &key.task);
	set_actor(object, "process", &key.process);
	set_actor(object, "holder", &key.holder);
	set_stack(writer, object, DIM_STACK, key.stack);
	set_stack(writer, object, DIM_HOLDER_STACK, key.holder_stack);
	set_stack(writer, object, DIM_USER_STACK, key.user_stack);
	return object;
}

static void set_times(json_t *object, const char *key, const struct lockmon_times *times)
{
	if (times->count || times->total)
		json_set(object, key, json_pack("[oooo]", json_count(times->count),
						json_count(times->total), json_count(times->min),
						json_count(times->max)));
}

static json_t *row_json(const struct writer *writer, const struct row *row)
{
	json_t *object = key_json(writer, &row->key), *buckets = json_array();
	const struct tally *tally = &row->tally;
	const uint64_t *count = tally->histogram.counts;

	if (row->place && row->place < ARRAY_SIZE(place_words))
		json_set(object, "place", json_pack("[so]", place_words[row->place],
						    json_count(row->place_id)));
	for (int part = 0; part < PART_COUNT; part++) {
		set_times(object, finished_keys[part], &tally->finished[part]);
		set_times(object, unfinished_keys[part], &tally->unfinished[part]);
	}
	set_times(object, "hold", &tally->hold);
	set_count(object, "failed", tally->failed);
	for (uint64_t left = tally->histogram.mask; left; left &= left - 1) {
		json_array_append_new(buckets, json_integer(__builtin_ctzll(left)));
		json_array_append_new(buckets, json_count(*count++));
	}
	json_set(object, "histogram", buckets);
	set_count(object, "worst_us", tally->worst.began / NSEC_PER_USEC);
	set_actor(object, "worst_task", &tally->worst.task);
	return object;
}

static json_t *waiter_json(const struct writer *writer, const struct waiter *waiter)
{
	json_t *object = key_json(writer, &waiter->key);

	set_count(object, "age_ns", waiter->age);
	set_text(object, "holder_state", waiter->holder_state);
	return object;
}

void snapshot_write(FILE *out, const struct snapshot *snapshot)
{
	struct writer writer = {
		.out = out,
		.frame_numbers = xcalloc(frame_serials(), sizeof(size_t)),
		.stack_numbers = xcalloc(stack_serials(), sizeof(size_t)),
		.stacks = xcalloc(stack_serials(), sizeof(const struct stack *)),
	};

	for (size_t i = 0; i < snapshot->table.count; i++)
		number_stacks(&writer, &snapshot->table.rows[i]->key);
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		number_stacks(&writer, &snapshot->waiters[i].key);
	json_put_open(out, heading_json(snapshot));
	write_stacks(&writer);
	fputs(",\n\"rows\":[", out);
	for (size_t i = 0; i < snapshot->table.count; i++)
		put_element(out, i, row_json(&writer, snapshot->table.rows[i]));
	if (snapshot->has_waiters) {
		fputs("],\n\"waiters\":[", out);
		for (size_t i = 0; i < snapshot->waiter_count; i++)
			put_element(out, i, waiter_json(&writer, &snapshot->waiters[i]));
	}
	fputs("]}\n", out);
	free(writer.frame_numbers);
	free(writer.stack_numbers);
	free(writer.stacks);
}
