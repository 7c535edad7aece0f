// SPDX-License-Identifier: GPL-2.0
#include "capture/stall_print.h"
#include "util/memory.h"
#include "util/token_bucket.h"

/* Netconsole sends up to 1,000 bytes, and some of those are its own. */
#define LINE_SIZE	800
#define LONGEST_NAME	120
#define RECENT_BITS	4
/* A line may be printed this often, and this many may be saved up. */
#define LINE_COST_NS	(15 * NSEC_PER_SEC)
#define LINE_BURST	4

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

/* Returns whether to print @stall now. Several captures may have the same one. */
static bool may_print(struct lm_stall *stall)
{
	/* A flood of blocked tasks must not crowd out a lock, so each kind has its own limit. */
	static struct lm_token_bucket rates[2];
	static u64 recent[BIT(RECENT_BITS)];
	static DEFINE_SPINLOCK(lock);	/* guards those two */
	const struct lm_key_extra *extra = lm_key_extra(lm_stall_key(stall));
	u64 *began = &recent[hash_64(extra->address ?: extra->task.id, RECENT_BITS)];
	bool is_repeated, allowed;

	spin_lock(&lock);
	is_repeated = abs((s64)(*began - stall->info.began)) < NSEC_PER_MSEC;
	allowed = !is_repeated && lm_token_bucket_take(&rates[lm_stall_is_blocked(stall)], ktime_get_ns(),
						       LINE_COST_NS, LINE_BURST * LINE_COST_NS);
	if (allowed)
		*began = stall->info.began;
	spin_unlock(&lock);
	/* A lock that is still stuck gets its turn later. */
	stall->is_printed = allowed || is_repeated || lm_stall_is_blocked(stall) ||
			    !(stall->info.flags & LOCKMON_STALL_ONGOING);
	return allowed;
}

void lm_stalls_print(struct lm_stall_log *log)
{
	struct lm_stall *stall;
	struct line *line;

	lm_for_each_stall(stall, log) {
		if (!stall->is_long || stall->is_printed || !may_print(stall))
			continue;
		line = kzalloc(sizeof(*line), LM_GFP);
		if (!line)
			return;
		line->labels = &log->resolver.labels;
		describe(line, stall);
		pr_warn("lockmon: %s\n", line->text);
		kfree(line);
	}
}
