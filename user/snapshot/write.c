// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "format/json.h"
#include "model/filter.h"
#include "model/stall.h"
#include "model/type.h"
#include "snapshot/file.h"
#include "snapshot/lock_ids.h"

const char *const finished_keys[PART_COUNT] = { "wait", "spin", "sleep" };
const char *const in_progress_keys[PART_COUNT] = { "open_wait", "open_spin", "open_sleep" };
const char *const part_words[PART_COUNT] = { "whole", "spin", "sleep" };
const char *const detail_words[] = { "full", "cgroup", "lock", "type" };
const char *const actor_words[] = { "unknown", "task", "softirq", "hardirq", "nmi", "readers" };
const char *const place_words[] = { "unknown", "cpu", "node", "process" };

/* The arrays map each frame's and stack's serial to its index in the file plus one, or to 0. */
struct writer {
	FILE *out;
	uint32_t stack_dims;
	size_t *frame_numbers;
	size_t *stack_numbers;
	const struct stack **stacks;
	size_t stack_count;
	struct lock_ids *ids;	/* NULL if kernel addresses may be written */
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

static void set_amount(json_t *object, const char *count_key, const char *total_key,
		       struct amount amount)
{
	set_count(object, count_key, amount.count);
	set_count(object, total_key, amount.total);
}

/* Writes a string, because many JSON parsers cannot hold a 64-bit number exactly. */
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
	set_text(object, "filters", filter_texts_join(origin->filters, origin->read_filters));
	set_hex(object, "capture_id", origin->capture_id);
	set_count(object, "started_us", origin->started / NSEC_PER_USEC);
	set_count(object, "ended_us", origin->ended / NSEC_PER_USEC);
	set_count(object, "offset_ns", origin->offset);
	set_count(object, "cpus", origin->cpus);
	set_count(object, "merged", origin->merged);
	set_flag(object, "mixed_hosts", origin->mixed_hosts);
	set_flag(object, "mixed_kernels", origin->mixed_kernels);
	set_flag(object, "raw_addresses", origin->raw_addresses);
	return object;
}

static json_t *heading_json(const struct snapshot *snapshot)
{
	const struct left_out *left_out = &snapshot->left_out;
	json_t *object = json_object();

	set_text(object, "format", SNAPSHOT_FORMAT);
	set_count(object, "version", SNAPSHOT_VERSION);
	json_set(object, "origin", origin_json(&snapshot->origin));
	json_set(object, "duration_ns", json_count(snapshot->duration));
	json_set(object, "dimensions", json_dims(snapshot->dims | BIT(DIM_TYPE)));
	json_set(object, "uncovered", json_types(snapshot->uncovered));
	json_set(object, "by_kprobe", json_types(snapshot->by_kprobe));
	json_set(object, "by_scheduler", json_types(snapshot->by_scheduler));
	json_set(object, "sampled", json_types(snapshot->sampled));
	json_set(object, "lost", json_losses(snapshot));
	json_set(object, "types", json_types(TYPES_KNOWN & ~snapshot->excluded));
	set_text(object, "mutex_part",
		 snapshot->mutex_part ? part_words[snapshot->mutex_part] : NULL);
	set_amount(object, "rejected_count", "rejected_ns", left_out->rejected);
	set_amount(object, "undecided_count", "undecided_ns", left_out->undecided);
	set_amount(object, "truncated_count", "truncated_ns", left_out->truncated);
	if (snapshot->skipped.count)
		json_set(object, "skipped", json_skipped(&snapshot->skipped));
	set_amount(object, "skipped_count", "skipped_ns", snapshot->skipped.waits);
	set_count(object, "stall_count", snapshot->stalls.begun);
	set_count(object, "stalls_dropped", snapshot->stalls.dropped);
	set_flag(object, "caches", snapshot->has_caches);
	set_flag(object, "estimated", snapshot->estimated);
	return object;
}

static void number_stacks(struct writer *writer, const struct row_key *key)
{
	for_each_dim(dim, key->detail ? 0 : writer->stack_dims) {
		const struct stack *stack = key_value(key, dim)->stack;

		if (!stack || !stack->depth || writer->stack_numbers[stack->serial])
			continue;
		writer->stacks[writer->stack_count++] = stack;
		writer->stack_numbers[stack->serial] = writer->stack_count;
	}
}

static json_t *frame_json(const struct writer *writer, const struct frame *frame)
{
	json_t *object = json_object();

	set_text(object, "symbol", frame->symbol);
	set_hex(object, "offset", frame->offset);
	set_text(object, "module", frame->module);
	set_hex(object, "address", writer->ids ? 0 : frame->address);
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
			put_element(out, frames, frame_json(writer, frame));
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
	fputs("],\n\"truncated_stacks\":[", out);
	for (size_t i = 0, listed = 0; i < writer->stack_count; i++) {
		if (writer->stacks[i]->truncated)
			fprintf(out, "%s%zu", listed++ ? "," : "", i);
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

static void set_dim(const struct writer *writer, json_t *object, enum dim dim,
		    const union dim_value *value)
{
	const char *key = dim_table[dim].key;

	switch (dim_table[dim].kind) {
	case DIM_IS_NAME:
		set_text(object, key, value->name);
		break;
	case DIM_IS_STACK:
		if (value->stack && value->stack->depth)
			json_set(object, key,
				 json_count(writer->stack_numbers[value->stack->serial] - 1));
		break;
	case DIM_IS_ACTOR:
		set_actor(object, key, &value->actor);
		break;
	case DIM_IS_NUMBER:
		set_count(object, key, value->number);
		break;
	case DIM_IS_ADDRESS:
		set_hex(object, key, writer->ids ? lock_id(writer->ids, value->number) : value->number);
		break;
	default:
		break;
	}
}

static json_t *key_json(const struct writer *writer, const struct row_key *key)
{
	uint32_t kept = ~(dims_lost_at(key->detail) | BIT(DIM_TYPE));
	json_t *object = json_object();

	set_text(object, "type", type_name(key->type));
	if (key->detail)
		set_text(object, "detail", detail_words[key->detail]);
	for_each_dim(dim, kept)
		set_dim(writer, object, dim, key_value(key, dim));
	set_flag(object, "holder_probable", key->holder.probable);
	set_text(object, "cache", key->cache);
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
		set_times(object, in_progress_keys[part], &tally->in_progress[part]);
	}
	if (tally->carried[PART_WHOLE] || tally->carried[PART_SPIN] || tally->carried[PART_SLEEP])
		json_set(object, "carried", json_pack("[ooo]", json_count(tally->carried[PART_WHOLE]),
						      json_count(tally->carried[PART_SPIN]),
						      json_count(tally->carried[PART_SLEEP])));
	set_count(object, "sampled_ns", tally->sampled);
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
	set_flag(object, "found", waiter->found);
	set_text(object, "object", waiter->object);
	return object;
}

static json_t *stall_entry(const struct writer *writer, const struct stall *stall)
{
	json_t *object = json_object();

	set_hex(object, "capture_id", stall->capture_id);
	set_hex(object, "id", stall->id);
	set_hex(object, "updated", stall->updated);
	set_count(object, "started_us", stall->began / NSEC_PER_USEC);
	set_count(object, "duration_ns", stall->duration);
	set_count(object, "total_ns", stall->total);
	set_count(object, "waiters", stall->waiters);
	set_flag(object, "ongoing", stall->ongoing);
	set_flag(object, "deadlock", stall->deadlock);
	json_set(object, "longest", waiter_json(writer, &stall->longest));
	if (stall_has_culprit(stall))
		json_set(object, "culprit", waiter_json(writer, &stall->culprit));
	return object;
}

void snapshot_write(FILE *out, const struct snapshot *snapshot)
{
	struct lock_ids ids = {};
	struct writer writer = {
		.out = out,
		.ids = snapshot->origin.raw_addresses ? NULL : &ids,
		.stack_dims = dims_of_kind(DIM_IS_STACK),
		.frame_numbers = xcalloc(frame_serials(), sizeof(size_t)),
		.stack_numbers = xcalloc(stack_serials(), sizeof(size_t)),
		.stacks = xcalloc(stack_serials(), sizeof(const struct stack *)),
	};

	for (size_t i = 0; i < snapshot->table.count; i++)
		number_stacks(&writer, &snapshot->table.rows[i]->key);
	for (size_t i = 0; i < snapshot->waiter_count; i++)
		number_stacks(&writer, &snapshot->waiters[i].key);
	for (size_t i = 0; i < snapshot->stalls.count; i++) {
		number_stacks(&writer, &snapshot->stalls.items[i].longest.key);
		number_stacks(&writer, &snapshot->stalls.items[i].culprit.key);
	}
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
	if (snapshot->has_stalls) {
		fputs("],\n\"stalls\":[", out);
		for (size_t i = 0; i < snapshot->stalls.count; i++)
			put_element(out, i, stall_entry(&writer, &snapshot->stalls.items[i]));
	}
	fputs("]}\n", out);
	free(writer.frame_numbers);
	free(writer.stack_numbers);
	free(writer.stacks);
	lock_ids_release(&ids);
}
