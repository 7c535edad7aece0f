// SPDX-License-Identifier: GPL-2.0
#include "compat/user.h"
#include "control/follow.h"
#include "control/state.h"
#include "naming/caller.h"
#include "naming/cgroup.h"
#include "naming/members.h"
#include "netlink/access.h"
#include "netlink/encode.h"
#include "probe/actor.h"
#include "probe/dim_table.h"

/* A term of a filter is cut to this length, so that its record fits in a page. */
#define LONGEST_TERM 400

struct lm_reader lm_reader_of(const struct sk_buff *request)
{
	return (struct lm_reader){ lm_may_see_addresses(request), task_active_pid_ns(current) };
}

static bool gets_addresses(const struct lm_reader *reader)
{
	return reader->sees_addresses && !reader->wants_ids;
}

static u32 features_for(const struct lm_reader *reader)
{
	return lm_sources_features() | (gets_addresses(reader) ? LOCKMON_F_ADDRESSES : 0) |
	       (lm_slab_layout.known ? LOCKMON_F_SLAB_NAMES : 0) |
	       (IS_ENABLED(CONFIG_KALLSYMS_ALL) ? LOCKMON_F_DATA_SYMBOLS : 0) |
	       (IS_ENABLED(CONFIG_CGROUPS) ? lm_cgroups_features() : 0) |
	       (LM_CAN_COPY_USER_STACKS ? LOCKMON_F_USER_STACKS : 0);
}

/* The protocol does not align 64-bit values, so no padding is needed. */
static int put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put(skb, type, sizeof(value), &value);
}

/* A value that is zero need not be sent. */
static int put_u32_if_set(struct sk_buff *skb, int type, u32 value)
{
	return value ? nla_put_u32(skb, type, value) : 0;
}

static int put_u64_if_set(struct sk_buff *skb, int type, u64 value)
{
	return value ? put_u64(skb, type, value) : 0;
}

/* @text has room for @size bytes, and need not end within them. */
static int put_text(struct sk_buff *skb, int type, const char *text, size_t size)
{
	size_t length = strnlen(text, size);
	struct nlattr *attr = nla_reserve(skb, type, length + 1);

	if (!attr)
		return -EMSGSIZE;
	memcpy(nla_data(attr), text, length);
	((char *)nla_data(attr))[length] = '\0';
	return 0;
}

static int end_nest(struct sk_buff *skb, struct nlattr *nest, bool failed)
{
	if (failed) {
		nla_nest_cancel(skb, nest);
		return -EMSGSIZE;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static bool is_fold_class(const char *name)
{
	unsigned int i;

	for (i = 0; lm_fold_class(i); i++)
		if (!strcmp(name, lm_fold_class(i)))
			return true;
	return false;
}

static bool append_string(struct sk_buff *skb, const char *text)
{
	size_t size = strlen(text) + 1;

	if (skb_tailroom(skb) < size + NLA_ALIGNTO)
		return false;
	skb_put_data(skb, text, size);
	return true;
}

static int put_classes(struct sk_buff *skb)
{
	struct nlattr *attr = nla_reserve(skb, LOCKMON_A_CLASSES, 0);
	char name[LM_CLASS_NAME_LEN];
	bool fits = attr;
	unsigned int i;

	for (i = 0; fits && i < LM_MAX_CLASSES; i++)
		if (lm_class_name(i, name) && !is_fold_class(name))
			fits = append_string(skb, name);
	fits = fits && append_string(skb, "");
	for (i = 0; fits && lm_fold_class(i); i++)
		fits = append_string(skb, lm_fold_class(i));
	if (!fits)
		return -EMSGSIZE;
	attr->nla_len = skb_tail_pointer(skb) - (u8 *)attr;
	skb_put_zero(skb, nla_padlen(nla_len(attr)));
	return 0;
}

int lm_put_hello(struct sk_buff *skb, const struct lm_reader *reader)
{
	if (nla_put_u32(skb, LOCKMON_A_PROTOCOL, LOCKMON_PROTOCOL) ||
	    nla_put_string(skb, LOCKMON_A_VERSION, LM_VERSION) ||
	    nla_put_u32(skb, LOCKMON_A_FEATURES, features_for(reader)) ||
	    put_u64(skb, LOCKMON_A_DIMS, LOCKMON_DIM_ALL) ||
	    put_u64(skb, LOCKMON_A_TYPES, lm_sources_types()) ||
	    (reader->sees_addresses && put_u64(skb, LOCKMON_A_ANCHOR,
					       (unsigned long)sprint_symbol)))
		return -EMSGSIZE;
	return put_classes(skb);
}

/* Translates the task id @id from @ns into the reader's pid namespace. */
static u32 id_for(const struct lm_reader *reader, struct pid_namespace *ns, u32 id)
{
	if (ns == reader->ns)
		return id;
	rcu_read_lock();
	id = pid_nr_ns(find_pid_ns(id, ns), reader->ns);
	rcu_read_unlock();
	return id;
}

static int put_actor(struct sk_buff *skb, int type, const struct lm_reader *reader,
		     struct pid_namespace *ns, const struct lockmon_actor *from)
{
	struct lockmon_actor actor = { .kind = from->kind };

	if (from->kind == LOCKMON_ACTOR_UNKNOWN)
		return 0;
	/* Older kernels leave the end of a task's previous name after the NUL. */
	memcpy(actor.comm, from->comm, strnlen(from->comm, sizeof(from->comm) - 1));
	actor.id = id_for(reader, ns, from->id);
	return nla_put(skb, type, sizeof(actor), &actor);
}

static int put_lost(struct sk_buff *skb, const struct lm_capture *capture)
{
	u64 lost[LOCKMON_LOST_COUNT];
	enum lockmon_loss reason;

	for (reason = 0; reason < LOCKMON_LOST_COUNT; reason++)
		lost[reason] = lm_probe_state_lost(&capture->state, reason);
	lost[LOCKMON_LOST_MISSED] += lm_attachment_missed(&capture->attachment);
	return nla_put(skb, LOCKMON_C_LOST, sizeof(lost), lost);
}

static int put_coverage(struct sk_buff *skb, const struct lm_attachment *attachment)
{
	const struct lm_probe_state *state = attachment->state;
	int err = lm_sources_are_being_tested() ? nla_put_flag(skb, LOCKMON_C_TESTING) : 0;

	return err ?: put_u64(skb, LOCKMON_C_COVERED, READ_ONCE(attachment->covered)) ?:
	       put_u64_if_set(skb, LOCKMON_C_UNVERIFIED, lm_attachment_unverified(attachment)) ?:
	       put_u64_if_set(skb, LOCKMON_C_BY_KPROBE, READ_ONCE(state->types_by[LM_BY_KPROBE])) ?:
	       put_u64_if_set(skb, LOCKMON_C_BY_SCHEDULER,
			      READ_ONCE(state->types_by[LM_BY_SCHEDULER])) ?:
	       put_u64_if_set(skb, LOCKMON_C_SAMPLED, READ_ONCE(state->sampled_types));
}

static int put_unmatched(struct sk_buff *skb, const struct lm_filter *filter)
{
	const char *cgroup = lm_follow_missing_cgroup(filter), *lock = lm_follow_missing_lock(filter);

	return (cgroup && put_text(skb, LOCKMON_C_NO_CGROUP, cgroup, LONGEST_TERM)) ||
	       (lock && put_text(skb, LOCKMON_C_NO_LOCK, lock, LONGEST_TERM)) ||
	       (lm_follow_tasks_are_gone(filter) && nla_put_flag(skb, LOCKMON_C_NO_TASK));
}

int lm_put_capture(struct sk_buff *skb, const struct lm_reader *reader,
		   const struct lm_capture *capture, u64 now)
{
	const struct lm_probe_state *state = &capture->state;
	struct nlattr *nest = nla_nest_start(skb, LOCKMON_A_CAPTURE);
	const struct lm_store *store = capture->fold.store;

	return end_nest(skb, nest, !nest || put_u64(skb, LOCKMON_C_ID, capture->random_id) ||
			put_u64(skb, LOCKMON_C_STARTED, capture->started) ||
			put_u64(skb, LOCKMON_C_NOW, now) || put_lost(skb, capture) ||
			put_u64_if_set(skb, LOCKMON_C_MIN_WAIT, state->filter->min_wait) ||
			put_u64(skb, LOCKMON_C_MEMORY,
				capture->memory + READ_ONCE(capture->fold.nr_tables) * state->table_size) ||
			put_u64_if_set(skb, LOCKMON_C_DETAIL_LOST, READ_ONCE(store->detail_lost)) ||
			(lm_capture_is_named(capture) && put_unmatched(skb, state->filter)) ||
			put_u64(skb, LOCKMON_C_DIMS, state->dims) ||
			(state->dims & LOCKMON_DIM_STACK &&
			 nla_put_u32(skb, LOCKMON_C_DEPTH, state->lock_depth)) ||
			nla_put_u32(skb, LOCKMON_C_ROWS, READ_ONCE(store->arena.count)) ||
			nla_put_u32(skb, LOCKMON_C_MAX_ROWS, store->limits.rows) ||
			put_coverage(skb, &capture->attachment) ||
			put_u64(skb, LOCKMON_C_STALLS, READ_ONCE(capture->watchdog.log->count)) ||
			nla_put_u32(skb, LOCKMON_C_FEATURES, features_for(reader)) ||
			nla_put_u32(skb, LOCKMON_C_OWNER_PID,
				    id_for(reader, &init_pid_ns, capture->starter)) ||
			(lm_capture_is_named(capture) &&
			 nla_put_string(skb, LOCKMON_C_NAME, capture->id.name)) ||
			(capture->note_size &&
			 nla_put(skb, LOCKMON_C_NOTE, capture->note_size, capture->note)));
}

int lm_put_scan(struct sk_buff *skb, const struct lm_reader *reader, u64 now)
{
	struct nlattr *nest = nla_nest_start(skb, LOCKMON_A_CAPTURE);

	return end_nest(skb, nest, !nest || put_u64(skb, LOCKMON_C_NOW, now) ||
			nla_put_u32(skb, LOCKMON_C_DEPTH, LOCKMON_SCAN_DEPTH) ||
			nla_put_u32(skb, LOCKMON_C_FEATURES, features_for(reader)));
}

int lm_put_label(struct sk_buff *skb, const struct lm_reader *reader, const struct lm_label *label)
{
	enum lockmon_label_kind kind = label->subject.kind;
	struct nlattr *nest = nla_nest_start(skb, LOCKMON_A_LABEL);
	/* The reader needs a static or per-CPU lock's address to name it. */
	bool with_address = kind == LOCKMON_LABEL_FRAME ? gets_addresses(reader) :
			    reader->sees_addresses &&
			    (kind == LOCKMON_LABEL_STATIC || kind == LOCKMON_LABEL_PERCPU);

	return end_nest(skb, nest, !nest || nla_put_u32(skb, LOCKMON_L_ID, label->id) ||
			nla_put_u32(skb, LOCKMON_L_KIND, kind) ||
			nla_put_string(skb, LOCKMON_L_TEXT, label->text) ||
			nla_put_u32(skb, LOCKMON_L_OFFSET, label->offset) ||
			(label->module[0] && nla_put_string(skb, LOCKMON_L_MODULE,
							    label->module)) ||
			(label->subject.is_inner && nla_put_flag(skb, LOCKMON_L_INNER)) ||
			(with_address && put_u64(skb, LOCKMON_L_ADDRESS, label->subject.value)));
}

static int put_stack(struct sk_buff *skb, u32 dim, const struct lm_frame *frames,
		     unsigned int depth)
{
	struct nlattr *attr;
	unsigned int i;

	if (!depth)
		return 0;
	attr = nla_reserve(skb, lockmon_dim_attr(dim), depth * sizeof(u32));
	if (!attr)
		return -EMSGSIZE;
	for (i = 0; i < depth; i++)
		((u32 *)nla_data(attr))[i] = frames[i].value;
	return 0;
}

static int put_dim(struct sk_buff *skb, const struct lm_reader *reader, struct pid_namespace *ns,
		   const struct lm_dim *dim, const struct lm_key_extra *extra)
{
	const u8 *value = (const u8 *)extra + dim->offset;
	int type = lockmon_dim_attr(dim->dim);
	u64 address;

	switch (dim->kind) {
	case LM_DIM_ACTOR:
		return put_actor(skb, type, reader, ns, (const struct lockmon_actor *)value);
	case LM_DIM_LABEL:
		return put_u32_if_set(skb, type, *(const u64 *)value);
	case LM_DIM_ADDRESS:
		address = *(const u64 *)value;
		if (address && !gets_addresses(reader))
			address = lm_address_id(address);
		return put_u64_if_set(skb, type, address);
	default:
		return put_u32_if_set(skb, type, *(const u32 *)value);
	}
}

static int put_extra(struct sk_buff *skb, const struct lm_reader *reader, struct pid_namespace *ns,
		     const struct lm_key_extra *extra)
{
	const struct lm_dim *dim;

	for (dim = lm_dims; dim->dim; dim++)
		if (put_dim(skb, reader, ns, dim, extra))
			return -EMSGSIZE;
	return put_stack(skb, LOCKMON_DIM_HOLDER_STACK, extra->holder_frames, extra->holder_depth);
}

static int put_place(struct sk_buff *skb, const struct lm_reader *reader, struct pid_namespace *ns,
		     const struct lm_key_extra *extra)
{
	u32 id = extra->place_id;

	if (extra->place == LOCKMON_PLACE_PROCESS)
		id = id_for(reader, ns, id);
	return put_u32_if_set(skb, LOCKMON_R_PLACE, extra->place) ?:
	       put_u32_if_set(skb, LOCKMON_R_PLACE_ID, id);
}

static int put_key(struct sk_buff *skb, const struct lm_reader *reader, struct pid_namespace *ns,
		   const struct lm_key *key)
{
	const struct lm_key_extra *extra = lm_key_extra(key);
	struct nlattr *nest;

	if (nla_put_u32(skb, LOCKMON_R_TYPE, key->type) ||
	    put_u32_if_set(skb, LOCKMON_R_DETAIL, key->detail) ||
	    put_u32_if_set(skb, LOCKMON_R_CACHE, lm_key_cache_label(key)) ||
	    (extra && put_place(skb, reader, ns, extra)) ||
	    (extra && extra->holder.workqueue[0] && put_text(skb, LOCKMON_R_WORKQUEUE,
							     extra->holder.workqueue,
							     LOCKMON_WORKQUEUE_LEN)))
		return -EMSGSIZE;
	nest = nla_nest_start(skb, LOCKMON_R_KEY);
	return end_nest(skb, nest, !nest ||
			put_u32_if_set(skb, lockmon_dim_attr(LOCKMON_DIM_LOCK),
				       lm_key_lock_label(key)) ||
			put_u32_if_set(skb, lockmon_dim_attr(LOCKMON_DIM_CGROUP), key->cgroup) ||
			put_stack(skb, LOCKMON_DIM_STACK, key->frames, key->depth) ||
			(extra && put_extra(skb, reader, ns, extra)));
}

static int put_times(struct sk_buff *skb, int type, const struct lockmon_times *times)
{
	return times->count || times->total ? nla_put(skb, type, sizeof(*times), times) : 0;
}

static int put_histogram(struct sk_buff *skb, const u64 *histogram)
{
	u64 words[1 + LOCKMON_BUCKETS];
	unsigned int i, count = 1;

	words[0] = 0;
	for (i = 0; i < LOCKMON_BUCKETS; i++) {
		if (histogram[i]) {
			words[0] |= BIT_ULL(i);
			words[count++] = histogram[i];
		}
	}
	return nla_put(skb, LOCKMON_R_HISTOGRAM, count * sizeof(*words), words);
}

static int put_object(struct sk_buff *skb, const struct lm_reader *reader,
		      const struct lm_lock_object *object)
{
	if (object->frozen[0])
		return put_text(skb, LOCKMON_R_FROZEN, object->frozen, sizeof(object->frozen)) ?:
		       nla_put_u32(skb, LOCKMON_R_DEVICE, new_encode_dev(object->device));
	return put_actor(skb, LOCKMON_R_LOCK_PROCESS, reader, &init_pid_ns, &object->process);
}

static int put_wait(struct sk_buff *skb, const struct lm_reader *reader,
		    const struct lm_scan_wait *wait)
{
	int err = put_u64(skb, LOCKMON_R_BEGAN, wait->began) ?:
		  wait->slot ? 0 : nla_put_flag(skb, LOCKMON_R_FOUND);

	return err || !wait->lock ? err : put_object(skb, reader, &wait->lock->object);
}

static int put_party(struct sk_buff *skb, int type, const struct lm_reader *reader,
		     const struct lm_stall_party *party)
{
	struct nlattr *nest = nla_nest_start(skb, type);

	return end_nest(skb, nest, !nest || put_key(skb, reader, &init_pid_ns, &party->key->labels) ||
			put_object(skb, reader, &party->object));
}

static int put_stall(struct sk_buff *skb, const struct lm_reader *reader,
		     const struct lm_stall *stall)
{
	int err = nla_put(skb, LOCKMON_R_STALL, sizeof(stall->info), &stall->info) ?:
		  put_object(skb, reader, &stall->object);

	if (err || !stall->has_holder)
		return err;
	return put_party(skb, LOCKMON_R_HOLDER, reader, &stall->holder) ?:
	       put_party(skb, LOCKMON_R_CULPRIT, reader, &stall->culprit);
}

static int put_figures(struct sk_buff *skb, const struct lm_reader *reader,
		       struct pid_namespace *ns, const struct lm_row_record *row)
{
	const struct lm_tally *tally = row->tally;

	if (!tally)
		return row->wait ? put_wait(skb, reader, row->wait) : put_stall(skb, reader, row->stall);
	return put_times(skb, LOCKMON_R_WAIT, &tally->wait) ?:
	       put_times(skb, LOCKMON_R_SPIN, &tally->spin) ?:
	       put_times(skb, LOCKMON_R_SLEEP, &tally->sleep) ?:
	       put_times(skb, LOCKMON_R_HOLD, &tally->hold) ?:
	       put_u64_if_set(skb, LOCKMON_R_FAILED, tally->failed) ?:
	       put_u64_if_set(skb, LOCKMON_R_SAMPLED, tally->sampled) ?:
	       put_u64_if_set(skb, LOCKMON_R_BEGAN, tally->worst_began) ?:
	       put_actor(skb, LOCKMON_R_WORST, reader, ns, &tally->worst) ?:
	       row->histogram ? put_histogram(skb, row->histogram) :
				nla_put_flag(skb, LOCKMON_R_IN_PROGRESS);
}

int lm_put_row(struct sk_buff *skb, const struct lm_reader *reader, struct pid_namespace *ns,
	       const struct lm_row_record *row)
{
	struct nlattr *nest = nla_nest_start(skb, row->tally ? LOCKMON_A_ROW :
						  row->wait ? LOCKMON_A_WAIT : LOCKMON_A_STALL);

	return end_nest(skb, nest, !nest || put_key(skb, reader, ns, &row->key->labels) ||
			put_figures(skb, reader, ns, row));
}

int lm_put_ustack(struct sk_buff *skb, const struct lm_ustack *ustack)
{
	struct nlattr *nest = nla_nest_start(skb, LOCKMON_A_SAMPLE);

	return end_nest(skb, nest, !nest ||
			nla_put(skb, LOCKMON_S_INFO, sizeof(ustack->info), &ustack->info) ||
			nla_put(skb, LOCKMON_S_STACK, ustack->size, ustack->stack));
}
