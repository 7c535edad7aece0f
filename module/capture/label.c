// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "capture/label.h"
#include "util/memory.h"

void lm_labels_init(struct lm_labels *labels)
{
	idr_init(&labels->by_id);
	hash_init(labels->by_subject);
}

/* Estimates, on the high side, the memory for a label and its place in the index. */
static size_t footprint(const struct lm_label *label)
{
	size_t size = label->module + strlen(label->module) + 1 - (const char *)label;

	return (size <= 96 ? 96 : roundup_pow_of_two(size)) + 2 * sizeof(label);
}

void lm_labels_sweep(struct lm_labels *labels)
{
	struct lm_label *label = NULL;
	int id;

	idr_for_each_entry(&labels->by_id, label, id) {
		cond_resched();
		if (label->used) {
			label->used = false;
			continue;
		}
		labels->size -= footprint(label);
		idr_remove(&labels->by_id, id);
		hash_del(&label->node);
		kfree(label);
	}
}

void lm_labels_free(struct lm_labels *labels)
{
	lm_labels_sweep(labels);
	idr_destroy(&labels->by_id);
}

static bool is_about(const struct lm_label *label, struct lm_subject subject)
{
	return label->subject.value == subject.value && label->subject.kind == subject.kind &&
	       label->subject.is_alias == subject.is_alias &&
	       label->subject.is_inner == subject.is_inner;
}

struct lm_label *lm_label_find(struct lm_labels *labels, struct lm_subject subject)
{
	struct lm_label *label;

	/* A cgroup's label never expires: ids are not reused, and the cgroup may be gone. */
	hash_for_each_possible(labels->by_subject, label, node, subject.value)
		if (is_about(label, subject) &&
		    (label->generation == labels->generation ||
		     subject.kind == LOCKMON_LABEL_CGROUP))
			return label;
	return NULL;
}

static struct lm_label *create(struct lm_labels *labels, const char *text, const char *module)
{
	size_t text_size = strlen(text) + 1, module_size = strlen(module) + 1;
	struct lm_label *label = kzalloc(struct_size(label, text, text_size + module_size), LM_GFP);
	int id = label ? idr_alloc(&labels->by_id, label, 1, 0, LM_GFP) : -ENOMEM;

	if (id < 0) {
		kfree(label);
		return NULL;
	}
	label->id = id;
	memcpy(label->text, text, text_size);
	label->module = memcpy(label->text + text_size, module, module_size);
	labels->size += footprint(label);
	return label;
}

struct lm_label *lm_label_add(struct lm_labels *labels, struct lm_subject subject, const char *text,
			      const char *module, u32 offset)
{
	struct lm_label *label;

	hash_for_each_possible(labels->by_subject, label, node, subject.value)
		if (is_about(label, subject) && label->offset == offset &&
		    !strcmp(label->text, text) && !strcmp(label->module, module))
			break;
	if (!label) {
		label = create(labels, text, module);
		if (!label)
			return NULL;
		label->subject = subject;
		label->offset = offset;
		hash_add(labels->by_subject, &label->node, subject.value);
	}
	label->generation = labels->generation;
	return label;
}
