// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/sched/task.h>

#include "capture/resolve.h"
#include "naming/caller.h"
#include "naming/frame.h"
#include "naming/inner.h"
#include "naming/members.h"
#include "naming/slab.h"
#include "util/locktype.h"

#define SUBJECT(kind_name, ...) \
	((struct lm_subject){ .kind = LOCKMON_LABEL_##kind_name, __VA_ARGS__ })

void lm_resolver_init(struct lm_resolver *resolver, unsigned int depth, u32 extra_words, u32 types)
{
	lm_labels_init(&resolver->labels);
	resolver->depth = depth;
	resolver->extra_words = extra_words;
	resolver->types = types;
}

void lm_resolver_expire(struct lm_resolver *resolver)
{
	lm_labels_expire(&resolver->labels);
	memset(resolver->tables, 0, sizeof(resolver->tables));
}

static u32 id_of(const struct lm_label *label)
{
	return label ? label->id : 0;
}

static struct lm_label *frame_label(struct lm_resolver *resolver, unsigned long address)
{
	struct lm_subject subject = SUBJECT(FRAME, .value = address);
	struct lm_label *label = lm_label_find(&resolver->labels, subject);
	struct lm_symbol *symbol = &resolver->symbol;

	if (label)
		return label;
	lm_symbol_find_caller(symbol, address);
	label = lm_label_add(&resolver->labels, subject, symbol->name, symbol->module,
			     symbol->offset);
	if (!label)
		return NULL;

	label->frame = lm_frame_kind(label->text);
	/* Code that is generated can be replaced at any time, and nothing tells of that. */
	if (!label->text[0] || !strcmp(label->module, "bpf"))
		lm_label_expire(label);
	return label;
}

static bool shows_preemption(struct lm_resolver *resolver, const struct lm_frame *frames,
			     unsigned int depth)
{
	while (depth--) {
		const struct lm_label *label = lm_label_by_id(&resolver->labels, frames[depth].value);

		if (label && !strcmp(label->text, "preempt_schedule_irq"))
			return true;
	}
	return false;
}

/*
 * Returns the number of frames, which may be less than @depth. An interrupt's stack ends at its
 * entry. The stack of a task that an interrupt preempted begins there.
 */
static unsigned int resolve_frames(struct lm_resolver *resolver, struct lm_frame *to,
				   const struct lm_frame *from, unsigned int depth)
{
	unsigned int count = 0, i;
	bool in_exception = false;

	for (i = 0; i < depth; i++) {
		const struct lm_label *label = frame_label(resolver, from[i].value);

		if (label && label->frame == LM_FRAME_TRACER)
			continue;
		to[count++].value = label && label->frame == LM_FRAME_HOOK ? 0 : id_of(label);
		if (!label || !lm_frame_begins_interrupt(label->frame, &in_exception))
			continue;
		if (i + 1 == depth || !shows_preemption(resolver, to, count))
			break;
		count = 0;
	}
	return count;
}

/*
 * Each name of a lock or cgroup has just one label, however many things have had that
 * name. The store merges rows label by label, so with two labels a reader could see the
 * sum for a name fall.
 */
static struct lm_label *name_label(struct lm_resolver *resolver, enum lockmon_label_kind kind,
				   const char *text, const char *module, u32 offset)
{
	struct lm_subject subject = { .value = jhash(text, strlen(text), offset), .kind = kind };

	return lm_label_add(&resolver->labels, subject, text, module, offset);
}

/*
 * An alias remembers which label an address or id led to, to save looking it up again. It
 * is itself a label, which no row uses, with the other label's number as its offset.
 */
#define ALIAS(kind_name, raw) SUBJECT(kind_name, .value = raw, .is_alias = true)

static struct lm_label *follow_alias(struct lm_resolver *resolver, struct lm_subject subject)
{
	const struct lm_label *alias = lm_label_find(&resolver->labels, subject);

	return alias ? lm_label_by_id(&resolver->labels, alias->offset) : NULL;
}

static struct lm_label *add_alias(struct lm_resolver *resolver, struct lm_subject subject,
				  struct lm_label *label)
{
	if (label)
		lm_label_add(&resolver->labels, subject, "", "", label->id);
	return label;
}

static struct lm_label *cgroup_label(struct lm_resolver *resolver, u64 id)
{
	struct lm_label *label = follow_alias(resolver, ALIAS(CGROUP, id));

	if (label || !IS_ENABLED(CONFIG_CGROUPS) || !lm_cgroup_path(id, resolver->text))
		return label;

	label = name_label(resolver, LOCKMON_LABEL_CGROUP, resolver->text, "", 0);
	if (label && lm_cgroup_exists(id))
		label->cgroup = id;
	return add_alias(resolver, ALIAS(CGROUP, id), label);
}

bool lm_resolver_cgroup_exists(struct lm_resolver *resolver, u32 id)
{
	return IS_ENABLED(CONFIG_CGROUPS) &&
	       lm_cgroup_exists(lm_label_by_id(&resolver->labels, id)->cgroup);
}

static struct lm_label *class_label(struct lm_resolver *resolver, const char *name)
{
	return name_label(resolver, LOCKMON_LABEL_CLASS, name, "", 0);
}

static struct lm_label *member_label(struct lm_resolver *resolver, unsigned int class)
{
	struct lm_label *label = follow_alias(resolver, ALIAS(CLASS, class));
	char name[LM_CLASS_NAME_LEN];

	if (label || !lm_class_name(class, name))
		return label;
	return add_alias(resolver, ALIAS(CLASS, class), class_label(resolver, name));
}

static const char *class_by_caller(struct lm_resolver *resolver, const struct lm_key *key,
				   const struct lm_location *location)
{
	unsigned int i;

	for (i = 0; i < key->depth; i++) {
		const struct lm_label *frame = frame_label(resolver, key->frames[i].value);

		if (!frame)
			break;
		if (frame->frame != LM_FRAME_TRACER && !lm_is_acquiring_lock(frame->text, key->type))
			return lm_class_by_caller(frame->text, key, location);
	}
	return NULL;
}

static struct lm_label *slab_label(struct lm_resolver *resolver, const struct lm_key *key)
{
	char name[LM_CACHE_NAME_LEN];
	int users;

	/* This has no alias, since a cache may be destroyed and its address reused at any time. */
	if (!lm_cache_describe((const struct kmem_cache *)key->lock, name, &users))
		return NULL;
	return name_label(resolver, users > 1 ? LOCKMON_LABEL_SLAB_MERGED : LOCKMON_LABEL_SLAB,
			  name, "", key->lock_offset);
}

/* Leaves the naming to the tool, which may have a better list of symbols. */
static struct lm_label *static_label(struct lm_resolver *resolver, unsigned long address)
{
	return lm_label_add(&resolver->labels, SUBJECT(STATIC, .value = address), "", "", 0);
}

static struct lm_label *symbol_label(struct lm_resolver *resolver, unsigned long address)
{
	struct lm_symbol *symbol = &resolver->symbol;
	const struct lockmon_range *table;
	struct lm_label *label;
	unsigned long start;

	if (!IS_ENABLED(CONFIG_KALLSYMS_ALL))
		return NULL;
	for (table = resolver->tables; table < resolver->tables + LM_KNOWN_TABLES; table++)
		if (address >= table->start && address < table->end)
			address = table->start;
	label = follow_alias(resolver, ALIAS(SYMBOL, address));
	if (label || !lm_symbol_find_variable(symbol, address))
		return label;
	/* The kernel's symbols have no sizes, so it may answer with an empty lockdep key. */
	if (str_has_prefix(symbol->name, "__key."))
		return static_label(resolver, address);
	start = address - symbol->offset;
	if (symbol->size > LOCKMON_TABLE_OBJECT) {
		resolver->tables[resolver->next_table++ % LM_KNOWN_TABLES] =
			(struct lockmon_range){ start, start + symbol->size };
		address = start;
	}
	return add_alias(resolver, ALIAS(SYMBOL, address),
			 name_label(resolver, LOCKMON_LABEL_SYMBOL, symbol->name, symbol->module,
				    address - start));
}

static struct lm_label *percpu_label(struct lm_resolver *resolver,
				     const struct lm_location *location)
{
	unsigned long variable = location->variable;
	struct lm_label *label = NULL;

	if (location->variable_has_symbol)
		label = symbol_label(resolver, variable);
	/* Where per-CPU addresses start from zero, one reveals nothing, so any reader may see it. */
	return label ?: lm_label_add(&resolver->labels, SUBJECT(PERCPU, .value = variable), "", "",
				     variable <= U32_MAX ? variable : 0);
}

/* On a kernel without data symbols, whether a symbol file might have a name for @address. */
static bool may_be_static(unsigned long address)
{
	return !IS_ENABLED(CONFIG_KALLSYMS_ALL) && !lm_is_linear(address) &&
	       is_vmalloc_addr((void *)address) == is_vmalloc_addr(&init_task);
}

/* For a lock that the probe could not name, whose key has its cache or its address. */
static struct lm_label *find_label(struct lm_resolver *resolver, const struct lm_key *key)
{
	struct lm_location location = {};
	struct lm_label *label;
	const char *class;

	if (key->lock_kind == LM_LOCK_ADDRESS) {
		location = lm_location_of(key->lock);
		if (location.class)
			return class_label(resolver, location.class);
		label = location.variable ? NULL : symbol_label(resolver, key->lock);
		if (label)
			return label;
	}
	class = class_by_caller(resolver, key, &location);
	if (class)
		return class_label(resolver, class);
	if (key->lock_kind == LM_LOCK_SLAB)
		return slab_label(resolver, key);
	if (location.variable)
		return percpu_label(resolver, &location);
	return key->lock_kind == LM_LOCK_ADDRESS && may_be_static(key->lock) ?
	       static_label(resolver, key->lock) : NULL;
}

/*
 * If the wait was for a sleeping lock's inner spinlock, returns its offset there, and
 * otherwise -1. Under PREEMPT_RT one lock's code calls another's, so the outermost decides.
 */
static int inner_offset(struct lm_resolver *resolver, const struct lm_key *key)
{
	int offset = -1, outer_offset;
	unsigned int i;

	for (i = 0; key->type == LOCKMON_TYPE_SPINLOCK && i < key->depth; i++) {
		const struct lm_label *frame = frame_label(resolver, key->frames[i].value);

		if (frame && frame->frame == LM_FRAME_TRACER)
			continue;
		if (!frame || frame->module[0])
			break;
		if (offset < 0 && (lm_is_acquiring_lock(frame->text, key->type) ||
				   lm_is_queue_wake_up(frame->text)))
			continue;
		outer_offset = lm_inner_offset(frame->text);
		if (outer_offset < 0)
			break;
		offset = outer_offset;
	}
	return offset;
}

/* Names an inner spinlock after the lock that it is in. Returns NULL for any other lock. */
static struct lm_label *inner_label(struct lm_resolver *resolver, const struct lm_key *key)
{
	struct lm_key outer_key = { .lock_kind = key->lock_kind, .lock = key->lock };
	int offset = inner_offset(resolver, key);
	const struct lm_label *outer;
	struct lm_subject subject;
	char position[16] = "";

	if (offset < 0 || key->lock_kind == LM_LOCK_ALLOCATED ||
	    (key->lock_kind == LM_LOCK_SLAB && key->lock_offset < offset))
		return NULL;
	if (key->lock_kind == LM_LOCK_SLAB)
		outer_key.lock_offset = key->lock_offset - offset;
	else
		outer_key.lock -= offset;
	outer = find_label(resolver, &outer_key);
	/* The code of sleeping locks also takes the spinlocks in tasks. */
	if (!outer || key->lock - (unsigned long)&init_task < sizeof(init_task) ||
	    !strcmp(outer->text, "task_struct"))
		return NULL;

	subject = outer->subject;
	if (subject.kind != LOCKMON_LABEL_CLASS && subject.kind != LOCKMON_LABEL_SYMBOL) {
		/* The tool makes up these kinds of name, so it must add the suffix. */
		subject.is_inner = true;
		return lm_label_add(&resolver->labels, subject, outer->text, outer->module,
				    outer->offset);
	}
	if (outer->offset)
		snprintf(position, sizeof(position), "+0x%x", outer->offset);
	snprintf(resolver->text, sizeof(resolver->text), "%s%s" LM_INNER_SUFFIX, outer->text,
		 position);
	return name_label(resolver, subject.kind, resolver->text, outer->module, 0);
}

enum lockmon_type lm_resolve_type(struct lm_resolver *resolver, const struct lm_key *key)
{
	struct lm_sleep_hint hints[LM_SLEEP_DEPTH];
	unsigned int count = 0, i;

	if (key->type != LOCKMON_TYPE_BLOCKED_MISC)
		return key->type;
	for (i = 0; i < key->depth && i < ARRAY_SIZE(hints); i++) {
		struct lm_label *frame = frame_label(resolver, key->frames[i].value);

		if (!frame)
			break;
		if (frame->hint.role == LM_ROLE_UNDECIDED)
			frame->hint = lm_sleep_hint(frame->text, frame->module);
		if (frame->frame != LM_FRAME_TRACER)
			hints[count++] = frame->hint;
	}
	return lm_sleep_type(hints, count);
}

static struct lm_label *lock_label(struct lm_resolver *resolver, const struct lm_key *key,
				   enum lockmon_type type)
{
	if (type == LOCKMON_TYPE_SOCKET)
		return class_label(resolver, LM_SOCKET_LOCK);
	if (type == LOCKMON_TYPE_VMA)
		return class_label(resolver, LM_VMA_LOCK);
	if (key->lock_kind == LM_LOCK_NONE)
		return NULL;
	if (key->lock_kind == LM_LOCK_CLASS)
		return member_label(resolver, key->lock_offset);
	return inner_label(resolver, key) ?: find_label(resolver, key);
}

/* A class's name does not say which cache its lock is in, and a filter may ask for that. */
static struct lm_label *cache_label(struct lm_resolver *resolver, const struct lm_key *key,
				    const struct lm_label *lock)
{
	char name[LM_CACHE_NAME_LEN];
	int users;

	if (!lock || lock->subject.kind != LOCKMON_LABEL_CLASS || !key->lock ||
	    key->lock_kind == LM_LOCK_ADDRESS || key->detail != LOCKMON_DETAIL_FULL ||
	    !lm_cache_describe((const struct kmem_cache *)key->lock, name, &users))
		return NULL;
	return name_label(resolver, LOCKMON_LABEL_CACHE, name, "", 0);
}

/* After the words that the capture always has, a key goes on as far as its holder needs. */
static void unpack_extra(u64 *to, const u64 *from, const u64 *end, u64 words)
{
	unsigned int i;

	words |= ~0ULL << offsetof(struct lm_key_extra, holder.workqueue) / sizeof(u64);
	for (i = 0; i < sizeof(struct lm_key_extra) / sizeof(u64); i++)
		to[i] = words & BIT_ULL(i) && from < end ? *from++ : 0;
}

static void resolve_extra(struct lm_resolver *resolver, struct lm_key_extra *extra)
{
	struct lm_location location = lm_location_of(extra->address);
	unsigned int depth = min_t(u32, extra->holder_depth, LOCKMON_HOLDER_DEPTH);

	extra->holder_depth = resolve_frames(resolver, extra->holder_frames, extra->holder_frames,
					     depth);
	memset(extra->holder_frames + extra->holder_depth, 0,
	       (LOCKMON_HOLDER_DEPTH - extra->holder_depth) * sizeof(*extra->holder_frames));
	if (extra->holder.cgroup)
		extra->holder.cgroup = id_of(cgroup_label(resolver, extra->holder.cgroup));
	if (extra->address && location.place) {
		extra->place = location.place;
		extra->place_id = location.place_id;
	}
}

bool lm_resolve(struct lm_resolver *resolver, struct lm_label_key *result,
		const struct lm_key *from)
{
	unsigned int depth = from->detail == LOCKMON_DETAIL_FULL ? resolver->depth : 0;
	const struct lm_key_extra *extra = lm_key_extra(from);
	enum lockmon_type type = lm_resolve_type(resolver, from);
	struct lm_key *to = &result->labels;
	const struct lm_label *lock;

	if (!lm_types_have(resolver->types, type) || lm_key_is_undecidable(from, resolver->types))
		return false;
	lock = lock_label(resolver, from, type);
	to->type = type;
	to->detail = from->detail;
	lm_key_set_labels(to, id_of(lock), id_of(cache_label(resolver, from, lock)));
	to->cgroup = from->cgroup ? id_of(cgroup_label(resolver, from->cgroup)) : 0;
	lm_key_set_depth(to, resolve_frames(resolver, to->frames, from->frames,
					    min_t(unsigned int, from->depth, depth)));
	if (extra) {
		unpack_extra((u64 *)lm_key_extra_slot(to), (const u64 *)extra,
			     (const u64 *)from + from->words, resolver->extra_words);
		resolve_extra(resolver, lm_key_extra_slot(to));
		lm_key_end_extra(to);
	}
	return true;
}

void lm_visit_labels(struct lm_labels *labels, const struct lm_label_key *label_key,
		     void (*visit)(struct lm_label *label, void *context), void *context)
{
	const struct lm_key *key = &label_key->labels;
	const struct lm_key_extra *extra = lm_key_extra(key);
	unsigned int holder_depth = extra ? extra->holder_depth : 0, i;

	if (lm_key_lock_label(key))
		visit(lm_label_by_id(labels, lm_key_lock_label(key)), context);
	if (lm_key_cache_label(key))
		visit(lm_label_by_id(labels, lm_key_cache_label(key)), context);
	if (key->cgroup)
		visit(lm_label_by_id(labels, key->cgroup), context);
	if (extra && extra->holder.cgroup)
		visit(lm_label_by_id(labels, extra->holder.cgroup), context);
	for (i = 0; i < key->depth + holder_depth; i++) {
		u32 id = i < key->depth ? key->frames[i].value :
					  extra->holder_frames[i - key->depth].value;

		if (id)
			visit(lm_label_by_id(labels, id), context);
	}
}

static void mark_used(struct lm_label *label, void *context)
{
	label->used = true;
}

void lm_mark_labels_used(struct lm_labels *labels, const struct lm_label_key *label_key)
{
	lm_visit_labels(labels, label_key, mark_used, NULL);
}
