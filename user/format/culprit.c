// SPDX-License-Identifier: GPL-2.0
#include "format/culprit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/json.h"

/* A report on rows has room for only a few culprits. */
#define MAX_SUMMARISED 3

char *waiter_lock_text(const struct waiter *waiter)
{
	return waiter->object ? xasprintf("%s of %s", waiter->key.lock, waiter->object) :
				xstrdup(waiter->key.lock);
}

void culprit_put(FILE *out, const struct culprit *culprit)
{
	const struct frame *caller = stack_caller_frame(culprit->stack);
	char *lock = culprit->waits_for ? waiter_lock_text(culprit->waits_for) : NULL;

	fprintf(out, "%s%s: %s", culprit->deadlock ? "DEADLOCK" : "Culprit",
		culprit->task.probable ? " (probable)" : "", culprit->task.name);
	if (culprit->task.id)
		fprintf(out, " (%" PRIu32 ")", culprit->task.id);
	if (culprit->cgroup != name_unknown)
		fprintf(out, " in cgroup %s", culprit->cgroup);
	if (culprit->state != name_unknown)
		fprintf(out, ", %s", culprit->state);
	if (caller != frame_unknown())
		fprintf(out, " in %s", caller->function->text);
	if (lock)
		fprintf(out, " on %s", lock);
	free(lock);
}

char *culprit_line(const struct culprit *culprit)
{
	const struct waiter *oldest = culprit->victims[0]->waiter;
	char text[TEXT_SIZE], *line, *lock = NULL;
	size_t size;
	FILE *out = xmemstream(&line, &size);

	if (culprit->task.kind == LOCKMON_ACTOR_TASK) {
		culprit_put(out, culprit);
	} else {
		lock = waiter_lock_text(culprit->waits_for);
		fprintf(out, "%s: %s", culprit->task.kind == LOCKMON_ACTOR_READERS ?
			"Held by unknown readers" : "No known holder", lock);
	}
	fprintf(out, "; %zu task%s behind it, for %s %s", culprit->victim_count,
		culprit->victim_count == 1 ? " waits" : "s wait", oldest->found ? "at least" : "up to",
		text_duration(text, oldest->age));
	fclose(out);
	free(lock);
	return line;
}

size_t stuck_count(const struct snapshot *snapshot)
{
	size_t count = 0;

	for (size_t i = 0; i < snapshot->waiter_count; i++)
		count += waiter_is_stuck(&snapshot->waiters[i]);
	return count;
}

void stuck_print(FILE *out, const struct snapshot *snapshot)
{
	size_t count = stuck_count(snapshot);
	struct culprits culprits;
	char *line;

	if (!count)
		return;
	fprintf(out, "%zu task%s stuck now; lockmon dump --waiting has the details\n", count,
		count == 1 ? " is" : "s are");
	culprits_find(&culprits, snapshot, true);
	for (size_t i = 0; i < MIN(culprits.count, MAX_SUMMARISED); i++) {
		line = culprit_line(&culprits.items[i]);
		fprintf(out, "%s\n", line);
		free(line);
	}
	culprits_release(&culprits);
}

json_t *culprit_json(const struct culprit *culprit, const struct view_spec *spec)
{
	const struct waiter *wait = culprit->waits_for;

	return json_pack("{s:s, s:o?, s:s, s:s, s:o, s:I, s:b, s:b, s:s?, s:s?}",
			 "task", culprit->task.name,
			 "tid", json_actor_id(&culprit->task),
			 "cgroup", culprit->cgroup,
			 "state", culprit->state,
			 "stack", json_stack(view_stack(spec, culprit->stack)),
			 "blocks", (json_int_t)culprit->victim_count,
			 "probable", culprit->task.probable,
			 "deadlock", culprit->deadlock,
			 "lock", wait ? wait->key.lock : NULL,
			 "object", wait ? wait->object : NULL);
}

json_t *culprits_json(const struct culprits *culprits, const struct view_spec *spec)
{
	json_t *array = json_array();

	for (size_t i = 0; i < MIN(culprits->count, spec->limit ?: SIZE_MAX); i++)
		if (culprits->items[i].task.kind == LOCKMON_ACTOR_TASK)
			json_array_append_new(array, culprit_json(&culprits->items[i], spec));
	return array;
}
