/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds samples into stacks of sites. A site is a place in a file, so what is
 * learnt of it serves every thread and process. For one thread, except as noted.
 */
#ifndef LOCKMON_USTACK_UNWIND_H
#define LOCKMON_USTACK_UNWIND_H

#include "ustack/objects.h"
#include "ustack/spaces.h"

#define MAX_STACKS		131072
#define MAX_SITES_IN_STACK	128

struct site_names;

struct site {
	struct object *object;
	uint64_t address;
	bool after_call;		/* so the call itself is just before the address */
	bool has_rule;
	bool outermost;
	bool signal;
	struct site_names *names;	/* belongs to the thread that reports */
	uint32_t op_count;
	struct rule_op ops[];
};

/* Never changes once made. */
struct stack {
	uint32_t number;		/* from 1, in order of first sight */
	uint32_t count;
	bool complete;
	struct site *sites[];
};

struct unwinder {
	struct events *events;		/* NULL if the host refuses them */
	struct spaces spaces;
	struct objects objects;
	void *sites;			/* for tsearch() */
	void *stacks;			/* likewise */
	uint32_t site_count;
	uint32_t stack_count;
};

/* Applies all events so far. Call it often, and between taking a sample and unwinding it. */
void unwinder_catch_up(struct unwinder *unwinder);

/* Returns false if it must be tried again later. Sets @stack to NULL if there is none. */
bool unwind(struct unwinder *unwinder, const struct lockmon_sample *sample,
	    const uint8_t *bytes, size_t size, const struct stack **stack);

/* Frees every stack, site and object. */
void unwinder_clear(struct unwinder *unwinder);

#endif
