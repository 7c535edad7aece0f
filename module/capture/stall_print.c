// SPDX-License-Identifier: GPL-2.0
#include <linux/ratelimit.h>

#include "capture/stall_print.h"
#include "util/locktype.h"
#include "util/memory.h"

#define LONG_STALL_NS	(10 * NSEC_PER_SEC)
/* Netconsole sends up to 1,000 bytes, and some of those are its own. */
#define LINE_SIZE	800
#define LONGEST_NAME	120
#define RECENT_BITS	4

/* A flood of blocked tasks must not crowd out a lock, so each has its own limit. */
static DEFINE_RATELIMIT_STATE(lock_rate, 60 * HZ, 5);
static DEFINE_RATELIMIT_STATE(blocked_rate, 60 * HZ, 2);

struct line {
	struct lm_labels *labels;
	size_t length;
	char text[LINE_SIZE];
};

static __printf(2, 3) void append(struct line *line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	line->length += vscnprintf(line->text + line->length, LINE_SIZE - line->length, format, args);
	va_end(args);
}

/* Users choose some of these names, so escape them. */
static void append_name(struct line *line, const char *before, const char *name, size_t size)
{
	append(line, "%s%*pE", before, (int)strnlen(name, size), name);
}

static void append_label(struct line *line, const char *before, u32 id)
{
	const struct lm_label *label = lm_label_by_id(line->labels, id);

	if (label && label->text[0])
		append_name(line, before, label->text, LONGEST_NAME);
}

static void append_task(struct line *line, const char *before, const struct lockmon_actor *actor)
{
	append_name(line, before, actor->comm, sizeof(actor->comm));
	append(line, " (%u)", actor->id);
}

static void append_stack(struct line *line, const struct lm_frame *frames, unsigned int depth)
{
	unsigned int i;

	for (i = 0; i < min_t(unsigned int, depth, LOCKMON_HOLDER_DEPTH); i++)
		append_label(line, i ? " < " : " in ", frames[i].value);
}

static void describe(struct line *line, const struct lm_stall *stall)
{
	const struct lm_key_extra *culprit = lm_key_extra(&stall->culprit.key->labels);
	const struct lm_key *key = lm_stall_key(stall);

	append_task(line, "", &lm_key_extra(key)->task);
	if (stall->info.waiters > 1)
		append(line, " and %u more", stall->info.waiters - 1);
	append(line, " waited %llu s", (stall->info.until - stall->info.began) / NSEC_PER_SEC);
	append_label(line, " for ", lm_key_lock_label(key));
	if (stall->object.frozen[0])
		append_name(line, " of frozen ", stall->object.frozen, LM_DEVICE_NAME_LEN);
	if (!stall->has_holder) {
		append_stack(line, key->frames, key->depth);
		return;
	}
	append(line, "; %s%s", culprit->holder.actor.kind == LOCKMON_ACTOR_TASK ? "" : "probable ",
	       stall->info.flags & LOCKMON_STALL_DEADLOCK ? "deadlock of" : "culprit");
	append_task(line, " ", &culprit->holder.actor);
	append_label(line, " of cgroup ", culprit->holder.cgroup);
	append_stack(line, culprit->holder_frames, culprit->holder_depth);
}

/* Several captures may have the same stall. */
static bool is_repeated(const struct lm_stall *stall)
{
	static u64 recent[BIT(RECENT_BITS)];
	const struct lm_key_extra *extra = lm_key_extra(lm_stall_key(stall));
	u64 *began = &recent[hash_64(extra->address ?: extra->task.id, RECENT_BITS)];

	return abs((s64)(xchg(began, stall->info.began) - stall->info.began)) < NSEC_PER_MSEC;
}

void lm_stalls_print(struct lm_stall_log *log)
{
	struct ratelimit_state *rate;
	struct lm_stall *stall;
	struct line *line;

	lm_for_each_stall(stall, log) {
		if (stall->is_printed || stall->info.until - stall->info.began < LONG_STALL_NS)
			continue;
		stall->is_printed = true;
		rate = lm_types_have(LOCKMON_BLOCKED_TYPES, lm_stall_key(stall)->type) ? &blocked_rate :
											  &lock_rate;
		line = !is_repeated(stall) && __ratelimit(rate) ? kzalloc(sizeof(*line), LM_GFP) : NULL;
		if (!line)
			continue;
		line->labels = &log->resolver.labels;
		describe(line, stall);
		pr_warn("lockmon: %s\n", line->text);
		kfree(line);
	}
}
